//! Finding the reader's own line on a host thread's stack.

use deviceemu_core::{header_name, Source, SourceFile};
use std::backtrace::Backtrace;

/// A function that was running, inlined or not, and its `path:line:column` if it has one.
struct Frame<'a> {
    function: &'a str,
    place: Option<&'a str>,
}

/// The standard library gives a stack's frames only as text.
fn frames(text: &str) -> Vec<Frame<'_>> {
    let mut frames: Vec<Frame> = Vec::new();
    for line in text.lines() {
        match (line.trim_start().strip_prefix("at "), frames.last_mut()) {
            (Some(place), Some(frame)) => frame.place = Some(place),
            _ => frames.push(Frame {
                function: line,
                place: None,
            }),
        }
    }
    frames
}

/// The innermost line that is neither the emulator's, the toolkit's, nor the system's.
pub fn own_line(stack: &Backtrace) -> Option<Source> {
    let text = format!("{stack:#}");
    let frames = frames(&text);
    // nvcc turns a launch into a call of a host function that has the kernel's name and line, and
    // which calls stubs. The launch's own line is the next one out.
    let is_stub = |frame: &Frame| frame.function.contains("__device_stub_");
    let first = frames.iter().rposition(is_stub).map_or(0, |stub| stub + 2);
    let mut places = frames.iter().skip(first).filter_map(|frame| frame.place);
    places.find_map(own_source)
}

fn own_source(place: &str) -> Option<Source> {
    let (rest, last) = place.rsplit_once(':')?;
    let with_column = rest.rsplit_once(':');
    let (path, line) =
        (with_column.filter(|(_, line)| line.parse::<u32>().is_ok())).unwrap_or((rest, last));
    if path.ends_with(".rs") || path.starts_with("/usr/include/") || header_name(path).is_some() {
        return None;
    }
    let text = String::from_utf8_lossy(&std::fs::read(path).ok()?).into();
    let (path, text) = (path.into(), Some(text));
    Some(Source {
        file: SourceFile { path, text },
        line: line.parse().ok()?,
        column: 1,
    })
}

//! Shows a finding as rustc shows an error, and appends it to `DEVICEEMU_REPORT`.

use super::files::{read_source, say, Log};
use crate::check::{Finding, Side};
use crate::decode::{Place, Source};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{json, Value};
use std::collections::{BTreeMap, HashSet};
use std::io::IsTerminal;
use std::ops::Range;

/// The bytes of `text` that hold the code of a source line, without indentation or comment.
fn code_span(text: &str, line: u32) -> Option<Range<usize>> {
    let start: usize = text.split_inclusive('\n').take(line.checked_sub(1)? as usize).map(str::len).sum();
    let code = text[start..].lines().next()?.split("//").next()?.trim_end();
    Some(start + code.len() - code.trim_start().len()..start + code.len()).filter(|span| !span.is_empty())
}

fn source_of(side: &Side) -> Option<&Source> {
    side.place.as_ref()?.source.as_ref()
}

/// Whether the source has a `return` in the statement that threads left by, or from there to the meeting.
fn returns_between(branch: &Side, meeting: &Side) -> Option<bool> {
    let (branch, meeting) = (source_of(branch)?, source_of(meeting)?);
    let (text, last, mut depth) =
        (read_source(&branch.file)?, if branch.file == meeting.file { meeting.line } else { 0 }, 0);
    for (number, line) in (1..).zip(text.lines()).skip_while(|&(number, _)| number < branch.line) {
        let code = line.split("//").next().unwrap_or(line).trim_end();
        if code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "return") {
            return Some(true);
        }
        depth += code.matches('{').count() as isize - code.matches('}').count() as isize;
        if number >= last && depth <= 0 && code.ends_with([';', '}']) {
            break;
        }
    }
    Some(false)
}

pub struct Reporter {
    /// A mistake that every launch of a loop makes is told once.
    told: HashSet<String>,
    log: Option<Log>,
}

impl Reporter {
    pub fn new() -> Self {
        Self { told: HashSet::new(), log: Log::named_by("DEVICEEMU_REPORT") }
    }

    /// Returns whether it is a mistake after all.
    pub fn report(&mut self, finding: &Finding, kernel: &str, fatal: bool) -> bool {
        if let Some((stands_unread, branch)) = finding.stands_unread.zip(finding.other.as_ref()) {
            if !returns_between(branch, &finding.side).map_or(stands_unread, |returns| !returns) {
                return false;
            }
        }
        if fatal || self.told.insert(format!("{kernel} {:?} {:?}", finding.kind, finding.lines())) {
            say(&render(finding, kernel, fatal));
            if let Some(log) = &mut self.log {
                log.push(&as_json(finding, kernel));
                log.flush();
            }
        }
        true
    }
}

fn as_json(finding: &Finding, kernel: &str) -> Value {
    let side = |side: &Side| {
        let (source, ptx_line) = (source_of(side), side.place.as_ref().map(|place| place.ptx_line));
        let file = source.map(|source| &*source.file).or(ptx_line.map(|_| "<ptx>"));
        json!({ "file": file, "line": source.map(|source| source.line).or(ptx_line), "ptx_line": ptx_line, "label": side.label })
    };
    let mut record = side(&finding.side);
    for (key, value) in [
        ("kind", json!(finding.kind.name())),
        ("kernel", json!(kernel)),
        ("message", json!(finding.title)),
        ("note", json!(finding.note)),
        ("count", json!(finding.count)),
        ("other", json!(finding.other.as_ref().map(side))),
    ] {
        record[key] = value;
    }
    record
}

fn render(finding: &Finding, kernel: &str, fatal: bool) -> String {
    let sides = [(&finding.side, AnnotationKind::Primary)]
        .into_iter()
        .chain(finding.other.iter().map(|side| (side, AnnotationKind::Context)));
    let files: BTreeMap<&str, String> = sides
        .clone()
        .filter_map(|(side, _)| source_of(side))
        .filter_map(|source| Some((&*source.file, read_source(&source.file)?)))
        .collect();

    // Each side is marked in its source file if that can be read, or else in the PTX.
    let (mut snippets, mut notes) = (Vec::<(Option<&str>, Snippet<_>)>::new(), Vec::new());
    for (side, kind) in sides {
        let Some(Place { source, ptx_line, ptx_text }) = &side.place else {
            notes.push(side.label.clone());
            continue;
        };
        let in_source = source
            .as_ref()
            .and_then(|source| Some((&*source.file, code_span(files.get(&*source.file)?, source.line)?)));
        let Some((file, span)) = in_source else {
            let snippet = Snippet::source(ptx_text).path("PTX").line_start(*ptx_line as usize);
            snippets.push((None, snippet.annotation(kind.span(0..ptx_text.len()).label(&side.label))));
            notes.extend(
                source.iter().map(|source| format!("PTX line {ptx_line} comes from {}:{}", source.file, source.line)),
            );
            continue;
        };
        let begun = snippets.pop_if(|(last, _)| *last == Some(file)).map(|(_, snippet)| snippet);
        let snippet = begun.unwrap_or_else(|| Snippet::source(&files[file]).path(file));
        snippets.push((Some(file), snippet.annotation(kind.span(span).label(&side.label))));
    }
    notes.extend(finding.note.clone());
    let times = if finding.count > 1 { format!(", {} times", finding.count) } else { String::new() };
    notes.extend((!kernel.is_empty()).then(|| format!("in kernel `{kernel}`{times}")));
    if finding.side.place.as_ref().is_some_and(|place| place.source.is_none()) {
        notes.push("compile with `-lineinfo` to see the line of the source".into());
    }

    let title = if fatal { Level::ERROR } else { Level::WARNING }.primary_title(&finding.title).id(finding.kind.name());
    let report = Group::with_title(title)
        .elements(snippets.into_iter().map(|(_, snippet)| snippet))
        .elements(notes.iter().map(|note| Level::NOTE.message(note)))
        .element(Level::HELP.message(finding.advice));
    let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    format!("{}\n\n", if colour { Renderer::styled() } else { Renderer::plain() }.render(&[report]))
}

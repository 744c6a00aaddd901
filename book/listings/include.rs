//! mdBook's `{{#include}}`, held to the forms that cannot drift, with errors where it is silent.

use std::ops::Range;
use std::path::{Path, PathBuf};

/// One `{{#include FILE}}` or `{{#include FILE:ANCHOR}}`, or the same with `rustdoc_include`.
pub struct Include {
    pub file: PathBuf,
    pub anchor: Option<String>,
}

/// Where each `{{#…}}` of a page is. One that follows a backslash is text, as in mdBook.
pub fn directives(page: &str) -> Vec<Range<usize>> {
    (page.match_indices("{{"))
        .filter(|&(at, _)| page[at + 2..].trim_start().starts_with('#'))
        .filter(|&(at, _)| !page[..at].ends_with('\\'))
        .map(|(at, _)| {
            let line = page[at..].lines().next().unwrap_or_default();
            at..at + line.find("}}").map_or(line.len(), |end| end + 2)
        })
        .collect()
}

impl Include {
    /// Parses a directive that stands in a page in `folder`.
    pub fn parse(directive: &str, folder: &Path) -> Result<Self, String> {
        let unsupported = || {
            "this form is not supported: write {{#include FILE}} or {{#include FILE:ANCHOR}}".into()
        };
        let inner = (directive[2..].strip_suffix("}}")).ok_or_else(unsupported)?;
        let ["#include" | "#rustdoc_include", target] =
            inner.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(unsupported());
        };
        let (file, anchor) = match target.split_once(':') {
            None => (target, None),
            // Anything else is a range of lines, which would drift as the file is edited.
            Some((file, anchor)) if anchor.chars().all(in_name) && !is_number(anchor) => {
                (file, Some(anchor.to_owned()))
            }
            Some(_) => return Err(unsupported()),
        };
        let file = folder.join(file);
        Ok(Self {
            file: file.canonicalize().unwrap_or(file),
            anchor,
        })
    }

    /// The text that the reader sees.
    pub fn excerpt(&self) -> Result<String, String> {
        let text = std::fs::read_to_string(&self.file)
            .map_err(|error| format!("the file cannot be read: {error}"))?;
        let lines: Vec<&str> = text.lines().collect();
        let Some(anchor) = &self.anchor else {
            return if text.trim().is_empty() {
                Err("the file is empty".into())
            } else if lines.iter().any(|line| is_marker(line)) {
                Err("the page would show the file's ANCHOR comments: name an anchor".into())
            } else {
                Ok(text)
            };
        };
        let find = |marker| -> Vec<usize> {
            let marks = |&at: &usize| name_after(marker, lines[at]) == Some(anchor);
            (0..lines.len()).filter(marks).collect()
        };
        let shown = match (&find("ANCHOR:")[..], &find("ANCHOR_END:")[..]) {
            ([], _) => return Err(format!("anchor `{anchor}` is missing")),
            (&[start], &[end]) if start < end => &lines[start + 1..end],
            ([_], [] | [_]) => return Err(format!("anchor `{anchor}` is not closed")),
            _ => return Err(format!("anchor `{anchor}` is used twice")),
        };
        let excerpt: String = (shown.iter().filter(|line| !is_marker(line)))
            .flat_map(|line| [line, "\n"])
            .collect();
        if excerpt.trim().is_empty() {
            return Err(format!("anchor `{anchor}` is empty"));
        }
        Ok(excerpt)
    }
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

fn is_number(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit())
}

fn name_after<'a>(marker: &str, line: &'a str) -> Option<&'a str> {
    let rest = line.split_once(marker)?.1.trim_start();
    rest.split(|c| !in_name(c)).next()
}

fn is_marker(line: &str) -> bool {
    line.contains("ANCHOR:") || line.contains("ANCHOR_END:")
}

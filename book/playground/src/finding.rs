//! A finding, as an editor shows it.

use book_verdict::without_settings;
use deviceemu_core::finding::{self, Label};
use serde::Serialize;

#[derive(Serialize)]
pub struct Finding {
    kind: &'static str,
    severity: &'static str,
    title: String,
    /// The line that made the mistake, and then any other that took part.
    marks: Vec<Mark>,
    /// As the terminal prints it.
    text: String,
}

#[derive(Serialize)]
struct Mark {
    line: u32,
    label: String,
}

impl Finding {
    /// Only lines of the reader's `file` are marked.
    pub fn new(finding: &finding::Finding, file: &str) -> Self {
        let (kind, message) = (finding.mistake.kind(), finding.message());
        let mark = |Label { place, text }| {
            let source = place?.source.filter(|source| *source.file.path == *file)?;
            Some(Mark {
                line: source.line,
                label: text,
            })
        };
        let labels = std::iter::once(message.label).chain(message.other);
        Self {
            kind: kind.name(),
            severity: kind.severity().name(),
            title: message.title,
            marks: labels.filter_map(mark).collect(),
            text: without_settings(&finding.render(kind.severity(), false)),
        }
    }
}

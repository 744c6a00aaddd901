//! What became of an answer.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Log;

/// All that one check showed.
pub struct Outcome {
    /// `None` if the answer passed.
    pub failure: Option<Failure>,
    /// The compilers' warnings.
    pub warnings: String,
    /// What the cases said on the way.
    pub log: Log,
}

/// Why an answer did not pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// The kind of the emulator's finding, or one of the checker's own.
    pub kind: String,
    /// What the reader is told.
    pub message: String,
    /// The lines of the kernel's file that a finding names.
    pub lines: Vec<usize>,
    /// What a finding says, in a line.
    pub title: Option<String>,
}

/// What a verdict needs of one of the emulator's findings. A line of `DEVICEEMU_REPORT` is one.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Found {
    /// Such as `race`.
    pub kind: String,
    /// `error` or `warning`.
    pub severity: String,
    /// What it says, in a line.
    pub message: Option<String>,
    /// The line that made the mistake.
    pub line: Option<usize>,
    /// The other that took part. This has only a `line`.
    pub other: Option<Box<Found>>,
}

impl Failure {
    /// One that names no line.
    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self {
            kind: kind.to_owned(),
            message: message.into(),
            lines: Vec::new(),
            title: None,
        }
    }

    /// An error fails an answer whatever else happened, and even if the answer ignored it. A warning
    /// does not. A kernel that `was_given` is not the reader's own.
    pub fn first_of(findings: impl IntoIterator<Item = Found>, was_given: bool) -> Option<Self> {
        let finding = (findings.into_iter()).find(|finding| finding.severity != "warning")?;
        let message = match finding.kind.as_str() {
            "hang" => "The kernel did not end. Check that each loop does, for every thread.",
            _ if was_given => {
                "The kernel is right, whatever the help above says. The mistake is in what the \
                 host gave it, or when."
            }
            _ => {
                "The emulator found a mistake. That fails an answer even if its numbers are right."
            }
        };
        let other = finding.other.and_then(|other| other.line);
        Some(Self {
            lines: finding.line.into_iter().chain(other).collect(),
            title: finding.message,
            ..Self::new(&finding.kind, message)
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

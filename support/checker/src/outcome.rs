//! What became of an answer, from how its check ended and from what the emulator found.

use std::path::Path;
use std::{fmt, fs};

use serde::Deserialize;

use crate::exercise::Answer;
use crate::supervise::{End, Log, PATIENCE};

/// All that one check showed.
pub struct Outcome {
    /// `None` if the answer passed.
    pub failure: Option<Failure>,
    /// The compilers' warnings.
    pub warnings: String,
    pub log: Log,
}

/// Why an answer did not pass.
#[derive(Debug)]
pub struct Failure {
    /// The kind of the emulator's finding, or one of the checker's own.
    pub kind: String,
    pub message: String,
    /// The lines of the kernel's file that a finding names.
    pub lines: Vec<usize>,
    /// What a finding says, in a line.
    pub title: Option<String>,
}

/// A line of `DEVICEEMU_REPORT`.
#[derive(Deserialize)]
struct Finding {
    #[serde(default)]
    kind: String,
    #[serde(default)]
    severity: String,
    message: Option<String>,
    line: Option<usize>,
    other: Option<Box<Finding>>,
}

impl Failure {
    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self {
            kind: kind.to_owned(),
            message: message.into(),
            lines: Vec::new(),
            title: None,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// An error fails an answer whatever else happened, and even if the answer ignored it. A warning
/// does not.
pub fn first_finding(findings: &Path, answer: &Answer) -> Option<Failure> {
    let report = fs::read_to_string(findings).unwrap_or_default();
    // The last line is cut short if the process was killed as it wrote.
    let mut findings = report.lines().flat_map(serde_json::from_str::<Finding>);
    let finding = findings.find(|finding| finding.severity != "warning")?;
    let message = match finding.kind.as_str() {
        "hang" => "The kernel did not end. Check that each loop does, for every thread.",
        _ if !answer.contains_key("cu") => {
            "The kernel is right, whatever the help above says. The mistake is in what the host \
             gave it, or when."
        }
        _ => "The emulator found a mistake. That fails an answer even if its numbers are right.",
    };
    let other = finding.other.and_then(|other| other.line);
    Some(Failure {
        lines: finding.line.into_iter().chain(other).collect(),
        title: finding.message,
        ..Failure::new(&finding.kind, message)
    })
}

/// The failure, unless the check ended in a pass.
pub fn explain(end: End) -> Option<Failure> {
    Some(match end {
        End::Passed => return None,
        End::Failed { kind, message } => Failure::new(&kind, message),
        End::TimedOut => Failure::new(
            "timeout",
            format!(
                "It was stopped after {} seconds. Look for a loop or a wait that never ends.",
                PATIENCE.as_secs()
            ),
        ),
        End::Stopped(status) => Failure::new(
            "stopped",
            format!("The process ended before the check did ({status}). An answer must return."),
        ),
    })
}

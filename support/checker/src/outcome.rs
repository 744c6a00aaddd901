//! What became of an answer, from how its check ended and from what the emulator found.

use std::fs;
use std::path::Path;

pub use book_verdict::{Failure, Outcome};

use crate::exercise::Answer;
use crate::supervise::{End, PATIENCE};

/// The failure that the emulator's report holds, if it holds one.
pub fn first_finding(findings: &Path, answer: &Answer) -> Option<Failure> {
    let report = fs::read_to_string(findings).unwrap_or_default();
    // The last line is cut short if the process was killed as it wrote.
    let findings = report.lines().flat_map(serde_json::from_str);
    Failure::first_of(findings, !answer.contains_key("cu"))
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

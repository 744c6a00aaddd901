//! What a check says, on the way and at its end.

use std::fmt;

use book_verdict::{Found, Message};
use deviceemu_core::finding::{Finding, Label};

/// What there is to tell of a check.
pub enum News<'a> {
    /// A case, a count or the verdict.
    Message(Message),
    /// The answer or the emulator printed this.
    Printed(&'a [u8]),
    /// The emulator found this in the answer. It has been printed too.
    Finding(&'a Finding),
}

/// Takes the news to the terminal's checker, or to a web page.
pub type Tell<'a> = &'a dyn Fn(News);

/// The verdict on a check that came to this `result`. `describe` words an error that is no [`Fault`].
pub fn last_word(result: anyhow::Result<()>, describe: fn(&anyhow::Error) -> String) -> Message {
    let Err(error) = result else {
        return Message::Passed;
    };
    let Fault { kind, message } = error.downcast().unwrap_or_else(|error| Fault {
        kind: "error",
        message: format!("It ended in an error: {}", describe(&error)),
    });
    let kind = kind.into();
    Message::Failed { kind, message }
}

/// What a verdict needs of a finding.
pub fn found(finding: &Finding) -> Found {
    let (kind, message) = (finding.mistake.kind(), finding.message());
    let at = |label: &Label| Found {
        line: (label.place.as_ref()).map(|place| place.line().number as usize),
        ..Found::default()
    };
    Found {
        kind: kind.name().into(),
        severity: kind.severity().name().into(),
        other: message.other.as_ref().map(at).map(Box::new),
        message: Some(message.title),
        ..at(&message.label)
    }
}

/// Why an answer fails. `answers.toml` names the kinds.
#[derive(Debug)]
pub struct Fault {
    pub kind: &'static str,
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

/// Fails an answer.
pub fn fail<T>(kind: &'static str, message: impl Into<String>) -> anyhow::Result<T> {
    let message = message.into();
    Err(Fault { kind, message }.into())
}

/// Fails an answer whose numbers are right. `reason` reads on from "but".
pub fn too_costly<T>(reason: impl fmt::Display) -> anyhow::Result<T> {
    fail("count", format!("The numbers are right, but {reason}"))
}

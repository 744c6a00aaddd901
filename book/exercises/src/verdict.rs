//! What a check says to `book-checker`.

use std::fmt;

pub use crate::channel::tell;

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

pub fn fail<T>(kind: &'static str, message: impl Into<String>) -> anyhow::Result<T> {
    let message = message.into();
    Err(Fault { kind, message }.into())
}

/// Fails an answer whose numbers are right. `reason` reads on from "but".
pub fn too_costly<T>(reason: impl fmt::Display) -> anyhow::Result<T> {
    fail("count", format!("The numbers are right, but {reason}"))
}

//! Leaving things in order when a tool is stopped, or when two run at once.
//!
//! - While a [`Deferred`] lives, Ctrl-C and its like wait for the work in hand to be cleared away.
//! - A [`Scratch`] folder holds one, and the [`Job`]s that it starts end when a signal comes.
//! - [`lock`] makes processes take turns at a folder.

mod interrupt;
mod job;
pub mod lock;
mod scratch;

pub use interrupt::Deferred;
pub use job::Job;
pub(crate) use scratch::remove;
pub use scratch::Scratch;

/// Writes a line to standard error, which may be a pipe that is closed.
pub(crate) fn note(line: impl std::fmt::Display) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{line}");
}

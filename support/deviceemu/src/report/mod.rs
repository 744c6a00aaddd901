//! Hands out what the core found and counted: on the terminal, in files of JSON lines, and as types
//! to a [`Recording`]. Nothing here decides what is reported.

mod at_exit;
mod console;
mod json;
mod listing;
mod log;
mod recording;
mod reporter;

pub use at_exit::at_exit;
#[cfg(windows)]
pub use at_exit::run_handlers;
pub use console::say;
pub use recording::{Recorded, RecordedLaunch, RecordedWork, Recording};
pub use reporter::Reporter;

//! The driver: what it holds, how it runs queued work, and its calls.
//!
//! One lock guards everything, and is held while a kernel runs. Calls from many host threads are
//! therefore safe, and take turns.

// Lowest first. Each imports only those before it.
pub mod current;

mod work;

mod graph;

mod objects;
mod results;
mod watch;

mod download;
mod state;

mod work_report;

mod execute;
mod exit;

mod run;

pub mod calls;
pub mod for_frontend;

pub use state::Session;

/// `cuInit`.
pub fn init(flags: u32) -> crate::ffi::Result {
    state::init(flags).inspect(|()| exit::watch())
}

//! The driver's calls. `shim/calls.rs` lists them; each file here holds one family.
//!
//! One lock guards everything, and is held while a kernel runs. Calls from many host threads are
//! therefore safe, and take turns.

mod allocate;
mod context;
mod copy;
mod device;
mod entry;
mod event;
mod files;
mod graph;
mod kernel;
mod launch;
mod module;
mod pointer;
mod profiler;
mod report;
mod run;
mod settings;
mod state;
mod status;
mod stream;
mod texture;

pub use entry::entry_point;

//! What the book's tools share: a checkout and its cargo, files, and other programs.
//!
//! Every error names the file or the command that it is about. No chapter uses this crate.

#![warn(missing_docs)]

// For a `println!` that does not panic on a closed pipe.
#[macro_use]
extern crate deviceemu_commands;

mod cargo;
pub mod driver;
pub mod files;
pub mod process;
mod repo;

pub use cargo::{build, Artifact};
pub use deviceemu_commands::{eprintln, print, println, terminal};
pub use repo::{Mode, Repo};

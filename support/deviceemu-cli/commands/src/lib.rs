//! The commands that run a reader's own program on the emulator.
//!
//! Both go through a [`Toolkit`]: a folder that looks like NVIDIA's, but whose libraries are the
//! emulator, and whose `nvcc` calls the real one with the flags that the emulator needs.

#![warn(missing_docs)]

// First, for its macros.
#[macro_use]
pub mod terminal;

pub mod emulate;
mod files;
mod nvcc;
mod process;
pub mod run;
mod toolkit;

pub use files::{replace, scratch_in};
pub use process::{forget_this_package, main};
pub use toolkit::{Toolkit, LOADER_PATH};

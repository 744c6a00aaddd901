//! Writes, or checks, everything that the pages include and nobody types.
//!
//! Each folder of pages has a [`Manifest`] of commands, kernels' PTX and figures, and [`refresh`]
//! makes them into files in its `outputs/`. So it does with the exercises' hints and limits. What
//! only a GPU can show comes in as [`records`] of runs, and as the benchmark's [`measurements`].
//!
//! The chapters and the figures are built and started with cargo. This crate links none of them.

#![warn(missing_docs)]

// For a `println!` that does not panic on a closed pipe.
#[macro_use]
extern crate book_repo;

mod file_names;
pub mod listings;
mod manifest;
mod mask;
pub mod measurements;
mod ptx;
mod readme;
pub mod records;
mod refresh;
mod run;

pub use manifest::{Manifest, Program, Ptx, Replay, Run};
pub use refresh::refresh;
pub use run::CARGO_STAND_IN;

//! What every chapter of *CUDA, Crate by Crate* would otherwise repeat.
//!
//! A chapter's `main` hands its work to [`main`], reads its flags with [`Cli`], and opens a
//! [`Device`]. A [`Ladder`] then checks each [`Variant`] against the reference, and puts the
//! verdict and the [`time`] into a [`Report`].
//!
//! Contexts, streams, copies and launches stay in the chapter, in plain cudarc.

#![warn(missing_docs)]

mod capture;
mod check;
mod cli;
mod device;
mod kernel;
mod ladder;
mod memory;
pub mod numbers;
mod out;
#[cfg(feature = "picture")]
pub mod picture;
mod probe;
mod progress;
pub mod random;
mod real;
mod report;
mod shape;
mod terminal;
pub mod testing;
mod timing;
pub mod units;
mod variant;

pub use capture::capture;
pub use check::same;
pub use clap;
pub use cli::{number, option, Args, Cli};
pub use device::{Choice, Device};
pub use kernel::{kernel, Module};
pub use ladder::{Answers, Ladder};
pub use out::{check_writable, is_stream, write_whole};
pub use progress::Progress;
pub use real::{upload, Real};
pub use report::{Report, Run};
pub use serde_json::{json, Value};
pub use shape::Shape;
pub use terminal::{describe, main, note, print};
pub use timing::{time, time_cpu, time_once, time_wall, time_wall_median, Time};
pub use variant::Variant;

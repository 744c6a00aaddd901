//! A kernel's arguments and launches, described as data.
//!
//! A [`Description`] is what a person writes, with a [`Formula`] for each size. Working those out
//! gives a [`Plan`], whose [`Case`]s say exactly what to launch. A [`Launch`] describes one case alone.
//!
//! This crate uses no files, processes, clock or emulator, so any program can read a description.

#![warn(missing_docs)]

pub mod declaration;
mod description;
mod formula;
mod number;
mod plan;
mod resolve;

pub use description::{Argument, Compare, Description, Launch, Sides, Tolerance};
pub use formula::Formula;
pub use number::Number;
pub use plan::{Case, Fill, Plan, Value};

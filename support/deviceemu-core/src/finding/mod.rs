//! What a launch reports, as data.
//!
//! A [`Finding`] holds the facts of a [`Mistake`]: which threads, at which lines, in which memory.
//! [`Finding::message`] puts them into words, and [`Finding::render`] lays those out as rustc lays
//! out an error. Neither decides what is reported.

mod asynchronous;
mod clue;
mod collect;
mod facts;
mod host;
mod kind;
mod launch;
mod mistake;
mod race;
mod render;
mod value;
mod wording;

pub use crate::decode::AsyncWork;
pub use asynchronous::*;
pub use clue::Clue;
pub(crate) use collect::Findings;
pub use facts::*;
pub use host::*;
pub use kind::{Kind, Severity};
pub use launch::*;
pub use mistake::*;
pub use race::*;
pub use value::*;
pub use wording::{Label, Message};

//! What an exercise asks, and what its check says, as data and in words.
//!
//! A [`Description`] has an exercise's [`Limit`]s. As the cases run, they send [`Message`]s, which a
//! [`Log`] keeps. That and the [`Failure`], if there is one, are an [`Outcome`], whose
//! [`story`](Outcome::story) is what the reader is told.
//!
//! This crate uses no files, processes, clock or emulator, so the terminal and a web page share it.

#![warn(missing_docs)]

mod description;
mod limit;
mod log;
mod outcome;
mod story;

pub use description::{Description, Kind};
pub use limit::{Count, Definition, Limit};
pub use log::{read_line, Log, Message, Printed};
pub use outcome::{Failure, Found, Outcome};
pub use story::{without_settings, wrap};

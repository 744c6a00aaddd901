//! Lists, judges and marks the book's exercises, and keeps a reader's progress.
//!
//! An [`Exercise`] is a folder with a [`Description`], and the [`catalogue`] finds the book's.
//! A teacher's [`own`] describes its cases too, where the book's have them in Rust.
//! Checking an answer takes four steps:
//!
//! 1. It is read from the reader's folder, the [`Work`].
//! 2. The judge compiles a copy of it, and starts `book-exercises`, which holds each exercise's
//!    cases and tries them on the emulator.
//! 3. That process is supervised, and what it says becomes an outcome, which `book-verdict` defines.
//! 4. A [`Session`] puts the outcome into words, and records it in the reader's progress.
//!
//! A teacher's [`mark`] and the book's own [`verify`] use the same judge. The emulator is only ever
//! in that second process, so this crate builds without it.

#![warn(missing_docs)]

// For a `println!` that does not panic on a closed pipe.
#[macro_use]
extern crate book_repo;

mod answers;
pub mod catalogue;
mod compile;
mod exercise;
pub mod in_a_page;
mod judge;
mod list;
pub mod mark;
mod outcome;
pub mod own;
pub mod pages;
mod parallel;
mod progress;
mod report;
mod session;
mod supervise;
mod text;
pub mod verify;
mod work;

pub use book_verdict::{Count, Description, Kind, Limit};
pub use exercise::Exercise;
pub use session::Session;
pub use work::Work;

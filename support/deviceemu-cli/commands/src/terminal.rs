//! `print!`, `println!` and `eprintln!` that do not panic when a pipe's reader has gone.
//!
//! A crate takes them in place of std's with `#[macro_use] extern crate`. The command then finishes
//! quietly, with the exit code that it would have had.

use std::fmt::Arguments;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

/// The first error in writing to standard output.
static ERROR: OnceLock<io::Error> = OnceLock::new();

/// What the macros call.
pub fn write(text: Arguments) {
    let mut stdout = io::stdout().lock();
    if let Err(error) = stdout.write_fmt(text).and_then(|()| stdout.flush()) {
        let _ = ERROR.set(error);
    }
}

/// Whether what is printed goes nowhere, so that a command with no end of its own should stop.
pub fn is_closed() -> bool {
    ERROR.get().is_some()
}

/// Why output that someone wanted was lost, as on a full disk.
pub(crate) fn failure() -> Option<&'static io::Error> {
    (ERROR.get()).filter(|error| error.kind() != ErrorKind::BrokenPipe)
}

/// Prints to standard output, if anything reads it.
#[macro_export]
macro_rules! print {
    ($($text:tt)*) => { $crate::terminal::write(format_args!($($text)*)) };
}

/// Prints a line to standard output, if anything reads it.
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($text:tt)*) => { $crate::print!("{}\n", format_args!($($text)*)) };
}

/// Prints a line to standard error, if anything reads it.
#[macro_export]
macro_rules! eprintln {
    ($($text:tt)*) => {{
        let line = format!("{}\n", format_args!($($text)*));
        let _ = ::std::io::Write::write_all(&mut ::std::io::stderr(), line.as_bytes());
    }};
}

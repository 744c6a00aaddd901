//! Printing and exiting, without the panic that `println!` gives when its reader has gone.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use cudarc::driver::DriverError;

/// Runs a program's work, and turns an error into a message and a failing exit code.
pub fn main(work: impl FnOnce() -> Result<()>) -> ExitCode {
    match work() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            note(format!("error: {}", describe(&error)));
            ExitCode::FAILURE
        }
    }
}

/// An error and its causes on one line, with the driver's codes put into words.
pub fn describe(error: &anyhow::Error) -> String {
    let causes = error
        .chain()
        .map(|cause| match cause.downcast_ref::<DriverError>() {
            Some(error) => match (error.error_string(), error.error_name()) {
                (Ok(words), Ok(name)) => {
                    format!("{} ({})", words.to_string_lossy(), name.to_string_lossy())
                }
                _ => format!("driver error {}", error.0 as u32),
            },
            None => cause.to_string(),
        });
    causes.collect::<Vec<_>>().join(": ")
}

/// Prints a line on standard output. A closed pipe is no error: the program goes on quietly,
/// so that `--out` is still written and the exit code still tells whether the run was verified.
pub fn print(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a line on standard error.
pub fn note(line: impl Display) {
    // If this fails there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{line}");
}

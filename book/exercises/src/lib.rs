//! The cases of every exercise. `book-checker` compiles an answer, and then starts this as
//! `PROGRAM NAME SEED`, in a folder that holds the kernels as `kernels.ptx` and the limits of the
//! exercise's description as `limits.json`.
//!
//! An answer that is only a kernel is tried by this package's binary. One in Rust is linked with
//! this library, into a program of its own. A teacher's exercise has no Rust: it is [`described`].

mod channel;
pub mod checks;
mod compare;
mod counts;
pub mod described;
mod evidence;
mod lab;
mod launch;
mod limits;
mod product;
mod scores;
pub mod sharing;
mod verdict;
pub mod workload;

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use anyhow::{Context, Result};

pub use lab::Lab;
use verdict::{tell, Fault};

/// Runs a check, holds its last case to the rule of sharing and to the limits, and tells the checker
/// the verdict.
pub fn main(check: impl FnOnce(&mut Lab) -> Result<()>) -> ExitCode {
    conclude(|| {
        let mut lab = Lab::open()?;
        check(&mut lab)?;
        lab.judge_sharing()?;
        limits::hold(&counts::launches())
    })
}

/// Tells the checker what came of `check`.
pub fn conclude(check: impl FnOnce() -> Result<()>) -> ExitCode {
    channel::open();
    panic::set_hook(Box::new(|panic| book_lab::note(panic)));
    let outcome = panic::catch_unwind(AssertUnwindSafe(check));
    let fault = match outcome {
        Ok(Ok(())) => {
            tell("passed".into());
            return ExitCode::SUCCESS;
        }
        Ok(Err(error)) => error.downcast().unwrap_or_else(|error| Fault {
            kind: "error",
            message: format!("It ended in an error: {}", book_lab::describe(&error)),
        }),
        Err(_) => Fault {
            kind: "panic",
            message: "It panicked.".into(),
        },
    };
    tell(serde_json::json!({"failed": {"kind": fault.kind, "message": fault.message}}));
    ExitCode::FAILURE
}

fn seed() -> Result<u64> {
    let seed = std::env::args().nth(2).and_then(|seed| seed.parse().ok());
    seed.context("start the checker with `cargo xtask exercise`")
}

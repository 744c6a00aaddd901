//! Checks the exercises in which the reader edits only a kernel.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use book_exercises::{described, Lab};

type Check = fn(&mut Lab) -> Result<()>;

/// The name and the check of each exercise that has no `starter.rs`. `build.rs` finds them.
const CHECKS: &[(&str, Check)] = include!(concat!(env!("OUT_DIR"), "/kernel_checks.rs"));

fn main() -> ExitCode {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    if Path::new(described::PLAN).exists() {
        return book_exercises::conclude(|| described::check(&wanted));
    }
    book_exercises::main(|lab| {
        let (_, check) = (CHECKS.iter().find(|(name, _)| *name == wanted))
            .context("this exercise's chapter is not in SUMMARY.md yet: run `cargo xtask book`")?;
        check(lab)
    })
}

//! The cases as a program. `book-checker` compiles an answer, and then starts it as
//! `PROGRAM NAME SEED`, in a folder that holds the kernels as `kernels.ptx` and the limits of the
//! exercise's description as `limits.json`.
//!
//! Only this module reads files or prints.

mod channel;

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result};
use book_verdict::{Limit, Message};

use crate::verdict::{fail, last_word, News};
use crate::{described, limits, Exercise, HostLab, Program};
use channel::tell;

const KERNELS: &str = "kernels.ptx";
/// `book-checker` writes this for a teacher's exercise, beside `reference.ptx`.
const PLAN: &str = "plan.json";

/// Runs the check of an answer in Rust, and holds its last case to the limits.
pub fn main(check: impl FnOnce(&mut HostLab) -> Result<()>) -> ExitCode {
    conclude(|seed| {
        let mut lab = HostLab::open(read(KERNELS)?, seed, &tell)?;
        check(&mut lab)?;
        limits::hold(&read_limits()?, &lab.launches(), &tell)
    })
}

/// Runs the check of an answer that is only a kernel.
pub fn check_kernel() -> ExitCode {
    conclude(|seed| {
        let name = env::args().nth(1).unwrap_or_default();
        let (answer, limits) = (program(KERNELS, format!("{name}.cu"))?, read_limits()?);
        if Path::new(PLAN).exists() {
            let plan = serde_json::from_str(&read(PLAN)?)?;
            let reference = program("reference.ptx", "reference.cu".into())?;
            return described::judge(&plan, &reference, &answer, &limits, seed, &tell);
        }
        let exercise = Exercise::named(&name)
            .context("this exercise's chapter is not in SUMMARY.md yet: run `cargo xtask book`")?;
        exercise.try_kernel(&answer, &limits, seed, &tell)
    })
}

/// Gives `check` the seed, and tells the checker what came of it.
fn conclude(check: impl FnOnce(u64) -> Result<()>) -> ExitCode {
    channel::open();
    panic::set_hook(Box::new(|panic| book_lab::note(panic)));
    let result = panic::catch_unwind(AssertUnwindSafe(|| check(seed()?)));
    let result = result.unwrap_or_else(|_| fail("panic", "It panicked."));
    let verdict = last_word(result, book_lab::describe);
    let code = match verdict {
        Message::Passed => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    };
    tell(News::Message(verdict));
    code
}

fn seed() -> Result<u64> {
    let seed = env::args().nth(2).and_then(|seed| seed.parse().ok());
    seed.context("start the checker with `cargo xtask exercise`")
}

fn read(file: &str) -> Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {file}"))
}

fn read_limits() -> Result<Vec<Limit>> {
    serde_json::from_str(&read("limits.json")?).context("limits.json is damaged")
}

fn program(ptx: &str, source: String) -> Result<Program> {
    Ok(Program {
        ptx: read(ptx)?,
        source: read(&source).ok().map(|text| (source, text)),
    })
}

//! Compiles an answer, and has `book-exercises` try it on the emulator.
//!
//! All of it happens to a copy in a temporary folder. So what passed is what was read, however
//! often the editor saves, no check sees another's files, and cargo never sees a reader's Rust.

use std::env;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{bail, Context, Result};
use book_repo::files::{self, shown};
use book_repo::Repo;
use book_verdict::Log;

use crate::compile::{Compilers, Tools};
use crate::exercise::{Answer, Exercise, GIVEN};
use crate::outcome::{explain, first_finding, Failure, Outcome};
use crate::{own, supervise, text};

/// Enough for a right answer that is wasteful, and little enough to stop a loop at once. A check
/// that needs no driver has the same, in `book-exercises`.
const BUDGET: &str = "64M";
const KERNELS: &str = "kernels.ptx";

/// A new seed, which is short enough to type.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000
}

/// What it takes to check any number of answers.
pub struct Judge<'a> {
    pub tools: Tools<'a>,
}

impl<'a> Judge<'a> {
    /// Fetches NVRTC and builds the cases, if need be.
    pub fn new(repo: &'a Repo) -> Result<Self> {
        Tools::new(repo).map(|tools| Self { tools })
    }

    /// An error is the project's or the machine's. Whatever is wrong with the answer is an outcome.
    pub fn check(&self, exercise: &Exercise, answer: &Answer, seed: u64) -> Result<Outcome> {
        self.check_with(exercise, answer, seed, |compilers| {
            program(compilers, exercise, answer)
        })
    }

    /// The same, for a kernel that another compiler has made into `ptx`.
    pub fn check_compiled(
        &self,
        exercise: &Exercise,
        answer: &Answer,
        ptx: &str,
        seed: u64,
    ) -> Result<Outcome> {
        self.check_with(exercise, answer, seed, |compilers| {
            let folder = compilers.scratch.path();
            files::write(&folder.join(format!("{}.cu", exercise.name)), &answer["cu"])?;
            files::write(&folder.join(KERNELS), ptx)?;
            self.tools.kernel_cases()
        })
    }

    /// `prepare` fills the check's folder, and gives the program that tries the cases.
    fn check_with(
        &self,
        exercise: &Exercise,
        answer: &Answer,
        seed: u64,
        prepare: impl FnOnce(&mut Compilers) -> Result<PathBuf>,
    ) -> Result<Outcome> {
        let scratch = files::scratch_in(&env::temp_dir());
        let scratch = scratch.context("cannot make a temporary folder")?;
        let folder = scratch.path();
        let limits = serde_json::to_string(&exercise.description.limits)?;
        files::write(&folder.join("limits.json"), limits)?;

        let mut compilers = Compilers::new(&self.tools, &scratch);
        let (failure, log) = match prepare(&mut compilers) {
            Ok(program) => {
                let command = cases(&program, exercise, folder, seed);
                let (end, log) = supervise::cases(&scratch, command)?;
                let finding = first_finding(&findings(folder), answer);
                (finding.or_else(|| explain(end)), log)
            }
            Err(error) => (Some(error.downcast::<Failure>()?), Log::default()),
        };
        if let Some(failure) = failure
            .as_ref()
            .filter(|failure| failure.kind == "reference")
        {
            let (folder, case) = (shown(&exercise.folder), log.case.unwrap_or_default());
            bail!(
                "{folder}: the reference kernel fails in case {}: {case}\n\n{failure}",
                log.cases
            );
        }
        Ok(Outcome {
            failure,
            warnings: compilers.warnings,
            log,
        })
    }
}

/// Compiles all that the cases need, and gives the program that tries them.
fn program(compilers: &mut Compilers, exercise: &Exercise, answer: &Answer) -> Result<PathBuf> {
    let (name, kernels) = match answer.get("cu") {
        Some(text) => (format!("{}.cu", exercise.name), text.clone()),
        None => (GIVEN.to_owned(), text::read(&exercise.source(GIVEN))?),
    };
    if let Some(plan) = &exercise.plan {
        compilers.planned_kernel(&name, &kernels, KERNELS, plan)?;
        // Only now, so that the answer cannot include the reference.
        own::prepare(compilers, exercise, plan)?;
    } else {
        compilers.kernels(&name, &kernels, KERNELS)?;
    }
    match answer.get("rs") {
        Some(text) => compilers.rust(&exercise.name, text),
        None => compilers.tools.kernel_cases(),
    }
}

/// The program that tries the cases, with our settings for the emulator and none of the reader's.
fn cases(program: &Path, exercise: &Exercise, folder: &Path, seed: u64) -> Command {
    let mut command = Command::new(program);
    command.args([&exercise.name, &seed.to_string()]);
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with("DEVICEEMU_") {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).envs([
        ("DEVICEEMU_CHECK", "on"),
        ("DEVICEEMU_BUDGET", BUDGET),
        ("DEVICEEMU_DEVICES", "7"),
        // So that one seed always gives one report.
        ("DEVICEEMU_CORES", "1"),
        // The table of `look-up` must not fit.
        ("DEVICEEMU_MEMORY", "4M"),
    ]);
    command.env("DEVICEEMU_REPORT", findings(folder));
    command
}

fn findings(folder: &Path) -> PathBuf {
    folder.join("findings.jsonl")
}

//! `cargo xtask exercise`: the reader's exercises. Their sources and the checker, which is the only
//! part that needs the emulator, are in `book/exercises/`.

mod catalogue;
mod judge;
mod list;
mod progress;
mod report;
mod supervise;
mod verify;
mod work;

use anyhow::{bail, ensure, Context, Result};
use catalogue::{Answer, Exercise};
use judge::Judge;
use progress::{fingerprint, Progress};
use std::hash::{BuildHasher, RandomState};
use std::process::ExitCode;
use std::thread;
use std::time::Duration;
use work::Work;

const HELP: &str = "\
Usage: cargo xtask exercise [NAME] [FLAG]

  (nothing)      list the exercises, and your progress
  NAME           check your answer, making your copy of the starter first if need be
  NAME --hint    show the next hint
  NAME --watch   check again whenever you save, until Ctrl-C
  NAME --reset   start again, keeping your attempt in old/
  --all          check every answer in the folder, and change nothing there
  [NAME] --verify  prove that solutions pass, and that starters and wrong answers fail
  --seed N       with any check: use these random inputs, and not fresh ones

Your answers are in book/exercises/work/, or in the folder that BOOK_WORK names.";

const ACTIONS: [&str; 5] = ["--hint", "--watch", "--reset", "--all", "--verify"];
/// `--verify` is a test, so it tries the same inputs on every run unless it is given a seed.
const VERIFY_SEED: u64 = 1;
const WATCH_INTERVAL: Duration = Duration::from_millis(150);

#[derive(Default)]
struct Request<'a> {
    name: Option<&'a str>,
    action: Option<&'a str>,
    seed: Option<u64>,
}

pub fn run(args: &[String]) -> Result<ExitCode> {
    if args.iter().any(|arg| arg == "--help" || arg == "-h") {
        println!("{HELP}");
        return Ok(ExitCode::SUCCESS);
    }
    let Request { name, action, seed } = parse(args)?;
    let exercises = catalogue::all()?;
    let exercise = (name.map(|name| catalogue::find(&exercises, name))).transpose()?;
    let session = Session {
        exercises: &exercises,
        work: Work::locate(),
        seed,
    };
    let mut passed = true;
    match (exercise, action) {
        (_, Some("--verify")) => verify::run(&exercises, exercise, seed.unwrap_or(VERIFY_SEED))?,
        (None, None) => list::print(&exercises, &session.work)?,
        (None, Some("--all")) => passed = session.check_all()?,
        (None, Some(flag)) => bail!("name an exercise: cargo xtask exercise NAME {flag}"),
        (Some(exercise), None) => {
            let judge = session.begin(exercise)?;
            passed = session.check(&judge, exercise, &session.work.read(exercise)?)?;
        }
        (Some(exercise), Some("--hint")) => session.hint(exercise)?,
        (Some(exercise), Some("--watch")) => session.watch(exercise)?,
        (Some(exercise), Some("--reset")) => session.reset(exercise)?,
        (Some(_), Some(flag)) => bail!("{flag} takes no name"),
    }
    Ok(ExitCode::from(u8::from(!passed)))
}

/// The step of `test-all`.
pub fn verify() -> Result<()> {
    verify::run(&catalogue::all()?, None, VERIFY_SEED)
}

fn parse(args: &[String]) -> Result<Request<'_>> {
    let mut request = Request::default();
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        if arg == "--seed" {
            let seed = args.next().and_then(|seed| seed.parse().ok());
            request.seed = Some(seed.context("--seed takes a whole number, such as 12345")?);
            continue;
        }
        let slot = match arg.starts_with('-') {
            true if ACTIONS.contains(&arg) => &mut request.action,
            true => bail!("there is no flag `{arg}`\n\n{HELP}"),
            false => &mut request.name,
        };
        if let Some(first) = slot.replace(arg) {
            bail!("give `{first}` or `{arg}`, not both");
        }
    }
    Ok(request)
}

struct Session<'a> {
    exercises: &'a [Exercise],
    work: Work,
    seed: Option<u64>,
}

impl Session<'_> {
    /// The seed that was asked for, or a new one that is short enough to type.
    fn seed(&self) -> u64 {
        (self.seed).unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000)
    }

    fn begin(&self, exercise: &Exercise) -> Result<Judge> {
        // A record that cannot be kept is better heard of before the work than after it.
        Progress::load(&self.work)?;
        self.work.start(exercise)?;
        Judge::new()
    }

    fn check(&self, judge: &Judge, exercise: &Exercise, answer: &Answer) -> Result<bool> {
        let seed = self.seed();
        let outcome = judge.check(exercise, answer, seed)?;
        println!("{}", report::describe(&outcome, exercise, &self.work, seed));
        let (passed, checked) = (outcome.failure.is_none(), Some(fingerprint(answer)));
        Progress::update(&self.work, &exercise.name, |entry| {
            if passed {
                entry.passed = checked;
            } else if entry.passed == checked {
                entry.passed = None;
            }
        })?;
        if passed {
            let progress = Progress::load(&self.work)?;
            let next = list::next(self.exercises, &self.work, &progress, Some(exercise));
            println!("{next}");
        }
        Ok(passed)
    }

    /// Looks at the files' contents, by name, so it makes no difference how an editor saves them.
    fn watch(&self, exercise: &Exercise) -> Result<()> {
        let judge = self.begin(exercise)?;
        let (mut seen, mut checked) = (Some(self.work.read(exercise)?), None);
        loop {
            // A file that is missing, or still changing, is in the middle of being saved.
            let now = self.work.read(exercise).ok();
            if let Some(answer) = now.as_ref().filter(|_| now == seen && now != checked) {
                self.check(&judge, exercise, answer)?;
                let files = self.work.describe(exercise);
                println!("\n-- Watching {files}. Ctrl-C stops. --\n");
                checked.clone_from(&now);
            }
            seen = now;
            thread::sleep(WATCH_INTERVAL);
        }
    }

    /// Shows the hints that have been seen, and one more.
    fn hint(&self, exercise: &Exercise) -> Result<()> {
        let (all, mut shown) = (exercise.hints.len(), 0);
        Progress::update(&self.work, &exercise.name, |entry| {
            shown = entry.hints.saturating_add(1).min(all);
            entry.hints = shown;
        })?;
        let hints = (1..).zip(&exercise.hints[..shown]);
        let mut parts: Vec<String> = hints
            .map(|(number, hint)| report::wrap(&format!("Hint {number} of {all}: {hint}")))
            .collect();
        if shown == all {
            let page = work::shown(&exercise.page());
            parts.push(format!("That was the last. The solution is in {page}"));
        }
        println!("{}", parts.join("\n\n"));
        Ok(())
    }

    fn reset(&self, exercise: &Exercise) -> Result<()> {
        Progress::update(&self.work, &exercise.name, |entry| {
            (entry.passed, entry.hints) = (None, 0);
        })?;
        self.work.set_aside(exercise)?;
        self.work.start(exercise)
    }

    /// For a teacher, so it neither believes nor writes the record of progress.
    fn check_all(&self) -> Result<bool> {
        let folder = &self.work.folder;
        ensure!(
            folder.is_dir(),
            "there is no folder {}",
            work::shown(folder)
        );
        let (judge, seed, mut passed) = (Judge::new()?, self.seed(), 0);
        for exercise in self.exercises {
            let verdict = match self.work.read(exercise) {
                Ok(answer) => match judge.check(exercise, &answer, seed)?.failure {
                    Some(failure) => format!("failed ({})", failure.kind),
                    None => {
                        passed += 1;
                        "passed".to_owned()
                    }
                },
                Err(error) if self.work.has_started(exercise) => format!("failed ({error:#})"),
                Err(_) => "not started".to_owned(),
            };
            println!("{:<16}{verdict}", exercise.name);
        }
        let all = self.exercises.len();
        println!("\n{passed} of {all} passed, with --seed {seed}");
        Ok(passed == all)
    }
}

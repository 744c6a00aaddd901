//! What a reader does with the exercises. Each of these prints as it goes.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use book_repo::files::shown;
use book_repo::{terminal, Repo};

use crate::exercise::{Answer, Exercise};
use crate::judge::{self, Judge};
use crate::progress::{fingerprint, Progress};
use crate::work::Work;
use crate::{list, report};

const WATCH_INTERVAL: Duration = Duration::from_millis(150);

/// One reader at work.
pub struct Session<'a> {
    /// The checkout that builds the cases.
    pub repo: &'a Repo,
    /// All that there are, in order.
    pub exercises: &'a [Exercise],
    /// The reader's answers and progress.
    pub work: &'a Work,
    /// Without one, every check has fresh inputs.
    pub seed: Option<u64>,
}

impl Session<'_> {
    /// Lists the exercises, with how far each has got.
    pub fn list(&self) -> Result<()> {
        list::print(self.exercises, self.work)
    }

    /// Checks the answer, making a copy of the starter first if need be. Says whether it passed.
    pub fn check(&self, exercise: &Exercise) -> Result<bool> {
        let judge = self.begin(exercise)?;
        self.try_answer(&judge, exercise, &self.read(exercise)?)
    }

    /// Checks the answer now, and after each save, until the process is stopped or nothing
    /// reads its output.
    ///
    /// It looks at the files' contents, by name, so it does not matter how an editor saves them.
    pub fn watch(&self, exercise: &Exercise) -> Result<()> {
        let judge = self.begin(exercise)?;
        let (mut seen, mut checked) = (Some(self.read(exercise)?), None);
        while !terminal::is_closed() {
            // A file that is missing, or still changing, is in the middle of being saved.
            let now = self.work.read(exercise).ok();
            if let Some(answer) = now.as_ref().filter(|_| now == seen && now != checked) {
                self.try_answer(&judge, exercise, answer)?;
                let files = self.work.describe(exercise);
                println!("\n-- Watching {files}. Ctrl-C stops. --\n");
                checked.clone_from(&now);
            }
            seen = now;
            thread::sleep(WATCH_INTERVAL);
        }
        Ok(())
    }

    /// Shows the hints that have been seen, and one more.
    pub fn hint(&self, exercise: &Exercise) -> Result<()> {
        let hints = &exercise.description.hints;
        let (all, mut seen) = (hints.len(), 0);
        Progress::update(&self.work.take_turn()?, &exercise.name, |entry| {
            seen = entry.hints.saturating_add(1).min(all);
            entry.hints = seen;
        })?;
        let mut parts: Vec<String> = ((1..).zip(&hints[..seen]))
            .map(|(number, hint)| book_verdict::wrap(&format!("Hint {number} of {all}: {hint}")))
            .collect();
        if all == 0 {
            parts.push(format!("{} has no hints.", exercise.name));
        } else if seen == all && !exercise.is_own() {
            let page = shown(&exercise.page);
            parts.push(format!("That was the last. The solution is in {page}"));
        }
        println!("{}", parts.join("\n\n"));
        Ok(())
    }

    /// Starts again from the starter, and keeps the attempt in `old/`.
    pub fn reset(&self, exercise: &Exercise) -> Result<()> {
        let mut turn = self.work.take_turn()?;
        Progress::update(&turn, &exercise.name, |entry| {
            (entry.passed, entry.hints) = (None, 0);
        })?;
        turn.set_aside(exercise)?;
        turn.start(exercise)
    }

    fn begin(&self, exercise: &Exercise) -> Result<Judge<'_>> {
        // A record that cannot be kept is better heard of before the work than after it.
        Progress::load(self.work)?;
        self.work.take_turn()?.start(exercise)?;
        Judge::new(self.repo)
    }

    /// In turn, so that it never meets a `--reset` half way.
    fn read(&self, exercise: &Exercise) -> Result<Answer> {
        let _turn = self.work.take_turn()?;
        self.work.read(exercise)
    }

    fn try_answer(&self, judge: &Judge, exercise: &Exercise, answer: &Answer) -> Result<bool> {
        let seed = self.seed.unwrap_or_else(judge::fresh_seed);
        let outcome = judge.check(exercise, answer, seed)?;
        let (passed, checked) = (outcome.failure.is_none(), Some(fingerprint(answer)));
        // First, so that whatever becomes of the output, the pass is kept.
        let recorded = self.work.take_turn().and_then(|turn| {
            Progress::update(&turn, &exercise.name, |entry| {
                if passed {
                    entry.passed = checked;
                } else if entry.passed == checked {
                    entry.passed = None;
                }
            })
        });
        let told = report::describe(self.repo, &outcome, exercise, self.work, seed);
        println!("{told}");
        let progress = recorded?;
        if passed && !exercise.is_own() {
            let next = list::next(self.exercises, self.work, &progress, Some(exercise));
            println!("{next}");
        }
        Ok(passed)
    }
}

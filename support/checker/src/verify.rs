//! `--verify`: every right answer passes, and every wrong one fails for the reason that it should.

use anyhow::{bail, ensure, Context, Result};
use book_repo::{Mode, Repo};

use crate::answers::{self, Variation};
use crate::exercise::{Exercise, GIVEN};
use crate::judge::Judge;
use crate::work::Work;
use crate::{pages, parallel, report, text};

/// This is a test, so it tries the same inputs on every run unless it is given a seed.
pub(crate) const SEED: u64 = 1;
const FEWEST_HINTS: usize = 2;

/// Verifies the book's `exercises`, or `only` one of them, on all cores.
pub fn run(
    repo: &Repo,
    exercises: &[Exercise],
    only: Option<&Exercise>,
    seed: Option<u64>,
) -> Result<()> {
    pages::store_summary(repo, exercises, Mode::Check)?;
    let chosen = only.map_or(exercises, std::slice::from_ref);
    let mut jobs = Vec::new();
    for exercise in chosen {
        let variations = is_complete(repo, exercise).and_then(|()| answers::variations(exercise));
        let variations = variations.with_context(|| exercise.name.clone())?;
        jobs.extend(variations.into_iter().map(|each| (exercise, each)));
    }

    let (judge, seed) = (Judge::new(repo)?, seed.unwrap_or(SEED));
    let mistakes = parallel::map(&jobs, |(exercise, variation)| {
        let verified = verify(repo, &judge, exercise, variation, seed);
        let which = || format!("{}, {}", exercise.name, variation.name);
        Ok(verified.with_context(which).err())
    })?;
    sum_up(chosen.len(), &jobs, &mistakes)
}

/// Prints each job's mistake, and fails if there is any.
pub(crate) fn sum_up(
    exercises: usize,
    jobs: &[(&Exercise, Variation)],
    mistakes: &[Option<anyhow::Error>],
) -> Result<()> {
    let (failed, all) = (mistakes.iter().flatten().count(), jobs.len());
    for error in mistakes.iter().flatten() {
        eprintln!("error: {error:#}\n");
    }
    ensure!(failed == 0, "{failed} of {all} answers were misjudged");
    let wrong = jobs.iter().filter(|(_, each)| each.fails.is_some()).count();
    println!(
        "{exercises} exercise(s): {} right answers pass, and {wrong} wrong ones fail as they should",
        all - wrong
    );
    Ok(())
}

/// What the book asks of its own exercises, beyond a description that can be read.
fn is_complete(repo: &Repo, exercise: &Exercise) -> Result<()> {
    ensure!(
        exercise.description.hints.len() >= FEWEST_HINTS,
        "it needs {FEWEST_HINTS} hints at least"
    );
    pages::check(repo, exercise)
}

fn verify(
    repo: &Repo,
    judge: &Judge,
    exercise: &Exercise,
    variation: &Variation,
    seed: u64,
) -> Result<()> {
    let answer = variation.answer(exercise)?;
    let outcome = judge.check(exercise, &answer, seed)?;
    let nowhere = Work { folder: "".into() };
    let told = report::describe(repo, &outcome, exercise, &nowhere, seed);
    let kernels = match answer.get("cu") {
        Some(text) => text.clone(),
        None => text::read(&exercise.source(GIVEN))?,
    };
    match variation.objection(&outcome, &told, &kernels) {
        Some(objection) => bail!("{objection}, but:\n{told}"),
        None => Ok(()),
    }
}

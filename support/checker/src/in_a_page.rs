//! Proves that a web page judges as the terminal does, on every answer that is only a kernel.

use anyhow::{bail, ensure, Context, Result};
use book_repo::Repo;
use book_verdict::{Failure, Log, Outcome};
use serde::{Deserialize, Serialize};

use crate::answers::{self, Variation};
use crate::exercise::{Answer, Exercise};
use crate::judge::Judge;
use crate::parallel;
use crate::verify::{self, SEED};

/// How many pages share the answers. Each takes some seconds to load its compiler.
const PAGES: usize = 2;

/// An answer for the page to compile and to judge.
#[derive(Serialize)]
pub struct Submission<'a> {
    exercise: &'a str,
    source: String,
    seed: u64,
}

/// What the page made of one.
#[derive(Deserialize)]
pub struct Judged {
    /// `None` if it did not compile.
    ptx: Option<String>,
    warnings: String,
    failure: Option<Failure>,
    told: String,
}

/// Gives `page` each solution, each starter and each answer of an `answers.toml`. Each must fare as
/// that file says. And from the page's PTX, the terminal must say the same, word for word.
pub fn verify(
    repo: &Repo,
    exercises: &[Exercise],
    page: impl Fn(&[Submission]) -> Result<Vec<Judged>> + Sync,
) -> Result<()> {
    let chosen = Vec::from_iter(exercises.iter().filter(|each| each.endings().eq(["cu"])));
    let (mut jobs, mut submissions) = (Vec::new(), Vec::new());
    for &exercise in &chosen {
        for variation in answers::variations(exercise).context(exercise.name.clone())? {
            let source = variation.answer(exercise)?.into_values().collect();
            submissions.push(Submission {
                exercise: &exercise.name,
                source,
                seed: SEED,
            });
            jobs.push((exercise, variation));
        }
    }
    let judge = Judge::new(repo)?;
    let batches = Vec::from_iter(submissions.chunks(submissions.len().div_ceil(PAGES).max(1)));
    let judged = parallel::map(&batches, |batch| page(batch))?;
    let judged = Vec::from_iter(judged.into_iter().flatten());
    ensure!(judged.len() == jobs.len(), "the page left answers out");

    let indices = Vec::from_iter(0..jobs.len());
    let mistakes = parallel::map(&indices, |&index| {
        let ((exercise, variation), source) = (&jobs[index], &submissions[index].source);
        let agreed = is_as_listed(variation, source, &judged[index])
            .and_then(|()| is_as_in_the_terminal(&judge, exercise, source, &judged[index]));
        let which = || format!("{}, {}", exercise.name, variation.name);
        Ok(agreed.with_context(which).err())
    })?;
    verify::sum_up(chosen.len(), &jobs, &mistakes)
}

fn is_as_listed(variation: &Variation, source: &str, judged: &Judged) -> Result<()> {
    let outcome = Outcome {
        failure: judged.failure.clone(),
        warnings: judged.warnings.clone(),
        log: Log::default(),
    };
    match variation.objection(&outcome, &judged.told, source) {
        Some(objection) => bail!("{objection}, but:\n{}", judged.told),
        None => Ok(()),
    }
}

fn is_as_in_the_terminal(
    judge: &Judge,
    exercise: &Exercise,
    source: &str,
    judged: &Judged,
) -> Result<()> {
    let Some(ptx) = &judged.ptx else {
        return Ok(());
    };
    let answer = Answer::from([("cu", source.to_owned())]);
    let mut outcome = judge.check_compiled(exercise, &answer, ptx, SEED)?;
    outcome.warnings.clone_from(&judged.warnings);
    let (terminal, page) = (outcome.story(&exercise.name), &judged.told);
    ensure!(
        terminal == *page,
        "the terminal says:\n{terminal}\n\nbut the page says:\n{page}"
    );
    let (terminal, page) = (&outcome.failure, &judged.failure);
    ensure!(
        terminal == page,
        "the terminal finds {terminal:?}, but the page finds {page:?}"
    );
    Ok(())
}

//! Puts an outcome into words.

use book_repo::files::shown;
use book_repo::Repo;

use crate::exercise::{Exercise, GIVEN};
use crate::outcome::Outcome;
use crate::work::Work;

const LONGEST_REASON: usize = 200;

/// All that the reader is told of one check.
pub fn describe(
    repo: &Repo,
    outcome: &Outcome,
    exercise: &Exercise,
    work: &Work,
    seed: u64,
) -> String {
    let mut text = with_real_paths(repo, &outcome.story(&exercise.name), exercise, work);
    if let Some(failure) = &outcome.failure {
        let (kind, files) = (&failure.kind, work.describe(exercise));
        text += &format!("\n\n{} failed ({kind}). Edit {files}", exercise.name);
        if kind == "signature" {
            let page = repo.display(&exercise.page);
            text += &format!("\n  the starter:      {page} shows it");
        } else if outcome.log.case.is_some() {
            let command = exercise.command();
            text += &format!("\n  the same inputs:  {command} --seed {seed}");
            if !exercise.description.hints.is_empty() {
                text += &format!("\n  a hint:           {command} --hint");
            }
        }
    }
    text
}

/// The heart of a failure, for a teacher's table.
pub fn in_a_line(outcome: &Outcome) -> Option<String> {
    let failure = outcome.failure.as_ref()?;
    let mut lines = failure.message.lines();
    let line = match (&failure.title, &*failure.kind) {
        (Some(title), _) => Some(title.as_str()),
        (_, "signature") => lines.next_back(),
        (_, "compile") => (lines.clone().find(|line| line.contains("error"))).or(lines.next()),
        _ => lines.next().and_then(|line| line.split(". ").next()),
    };
    let words = line?.trim_end_matches('.').split_whitespace();
    let mut text: String = (Vec::from_iter(words).join(" ").chars().take(LONGEST_REASON)).collect();
    if let Some(line) = failure.lines.first() {
        text += &format!(", at line {line}");
    }
    if outcome.log.cases > 0 {
        text += &format!(" (case {})", outcome.log.cases);
    }
    Some(text)
}

/// The compilers and the emulator saw copies, with no folder in their names.
fn with_real_paths(repo: &Repo, text: &str, exercise: &Exercise, work: &Work) -> String {
    let mut text = text.replace(GIVEN, &repo.display(&exercise.source(GIVEN)));
    for ending in exercise.endings() {
        let copy = format!("{}.{ending}", exercise.name);
        text = text.replace(&copy, &shown(&work.file(exercise, ending)));
    }
    text
}

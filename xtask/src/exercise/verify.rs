//! `--verify`: every right answer passes, and every wrong one fails for the reason that it should.

use super::catalogue::{self, Answer, Exercise};
use super::judge::{Judge, Outcome, GIVEN};
use super::report;
use super::work::Work;
use crate::shell::{self, root};
use anyhow::{bail, ensure, Context, Result};
use serde::Deserialize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const FILE: &str = "answers.toml";
const FEWEST_WRONG: usize = 2;
const FEWEST_HINTS: usize = 2;

/// An exercise's `answers.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answers {
    starter: Variation,
    #[serde(default)]
    right: Vec<Variation>,
    wrong: Vec<Variation>,
}

/// An answer, as changes to the solution, and what must become of it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Variation {
    name: String,
    /// Changes the starter, and not the solution.
    from_starter: bool,
    /// Each is a text that occurs once, and what replaces it.
    edits: Vec<[String; 2]>,
    /// The kind of failure.
    fails: Option<String>,
    /// Part of a line of the kernel, which the emulator's finding must name.
    at: Option<String>,
    /// Part of what the reader must be told.
    says: Option<String>,
}

pub fn run(exercises: &[Exercise], only: Option<&Exercise>, seed: u64) -> Result<()> {
    every_folder_has_a_page(exercises)?;
    let chosen = only.map_or(exercises, std::slice::from_ref);
    let mut jobs = Vec::new();
    for exercise in chosen {
        let variations = check_page(exercise).and_then(|()| variations(exercise));
        let variations = variations.with_context(|| exercise.name.clone())?;
        jobs.extend(variations.into_iter().map(|each| (exercise, each)));
    }

    let judge = Judge::new()?;
    let (next, failed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let take_jobs = || {
        while let Some((exercise, variation)) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            if let Err(error) = variation.verify(&judge, exercise, seed) {
                eprintln!("error: {}, {}: {error:#}\n", exercise.name, variation.name);
                failed.fetch_add(1, Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(take_jobs);
        }
    });
    let (failed, all) = (failed.into_inner(), jobs.len());
    ensure!(failed == 0, "{failed} of {all} answers were misjudged");
    let wrong = jobs.iter().filter(|(_, each)| each.fails.is_some()).count();
    println!(
        "{} exercise(s): {} right answers pass, and {wrong} wrong ones fail as they should",
        chosen.len(),
        all - wrong
    );
    Ok(())
}

/// An exercise that the summary leaves out would be neither listed nor verified.
fn every_folder_has_a_page(exercises: &[Exercise]) -> Result<()> {
    for chapter in shell::entries(&root().join("book/exercises"))? {
        if shell::name(&chapter).starts_with(|c: char| c.is_ascii_digit()) {
            for folder in shell::entries(&chapter)? {
                let is_listed = exercises.iter().any(|e| e.source("") == folder);
                let folder = shell::display(&folder);
                ensure!(is_listed, "{folder} has no page in SUMMARY.md");
            }
        }
    }
    Ok(())
}

fn check_page(exercise: &Exercise) -> Result<()> {
    let Exercise { name, hints, .. } = exercise;
    ensure!(hints.len() >= FEWEST_HINTS, "its page has too few hints");
    let is_plain = |hint: &String| !hint.contains("](") && !hint.contains("{{#");
    ensure!(
        hints.iter().all(is_plain),
        "a hint is printed as it is written, so it can have no link or include"
    );
    let mut files = Vec::from_iter(exercise.source(GIVEN).exists().then(|| GIVEN.to_owned()));
    for ending in exercise.endings() {
        files.extend([format!("starter.{ending}"), format!("solution.{ending}")]);
    }
    let includes = files.iter().map(|file| format!("/{name}/{file}"));
    let page = catalogue::read(&exercise.page())?;
    for text in includes.chain([format!("$ cargo xtask exercise {name}\n")]) {
        ensure!(page.contains(&text), "its page lacks `{}`", text.trim());
    }
    Ok(())
}

fn variations(exercise: &Exercise) -> Result<Vec<Variation>> {
    let answers: Answers =
        toml::from_str(&catalogue::read(&exercise.source(FILE))?).context(FILE)?;
    let Answers { right, wrong, .. } = &answers;
    ensure!(wrong.len() >= FEWEST_WRONG, "it has too few wrong answers");
    let has_reason =
        |each: &Variation| each.fails.is_some() && each.at.is_some() | each.says.is_some();
    ensure!(
        wrong.iter().chain([&answers.starter]).all(has_reason),
        "the starter and each wrong answer need `fails`, and `at` or `says`"
    );
    ensure!(
        right.iter().all(|each| each.fails.is_none()),
        "a right answer cannot have `fails`"
    );
    let solution = Variation {
        name: "the solution".into(),
        ..Variation::default()
    };
    let starter = Variation {
        name: "the starter".into(),
        from_starter: true,
        ..answers.starter
    };
    let others = answers.right.into_iter().chain(answers.wrong);
    Ok([solution, starter].into_iter().chain(others).collect())
}

impl Variation {
    fn answer(&self, exercise: &Exercise) -> Result<Answer> {
        let mut answer = exercise.answer(if self.from_starter {
            "starter"
        } else {
            "solution"
        })?;
        for [old, new] in &self.edits {
            let times: usize = answer.values().map(|text| text.matches(old).count()).sum();
            ensure!(times == 1, "`{old}` occurs {times} times, and not once");
            for text in answer.values_mut() {
                *text = text.replace(old, new);
            }
        }
        Ok(answer)
    }

    fn verify(&self, judge: &Judge, exercise: &Exercise, seed: u64) -> Result<()> {
        let answer = self.answer(exercise)?;
        let outcome = judge.check(exercise, &answer, seed)?;
        let nowhere = Work { folder: "".into() };
        let told = report::describe(&outcome, exercise, &nowhere, seed);
        let kernels = match answer.get("cu") {
            Some(text) => text.clone(),
            None => catalogue::read(&exercise.source(GIVEN))?,
        };
        match self.objection(&outcome, &told, &kernels) {
            Some(objection) => bail!("{objection}, but:\n{told}"),
            None => Ok(()),
        }
    }

    fn objection(&self, outcome: &Outcome, told: &str, kernels: &str) -> Option<String> {
        let failure = outcome.failure.as_ref();
        if failure.map(|failure| &failure.kind) != self.fails.as_ref() {
            let fail = self.fails.as_ref().map(|kind| format!("fail ({kind})"));
            return Some(format!("it should {}", fail.as_deref().unwrap_or("pass")));
        }
        if self.edits.is_empty() && !outcome.warnings.is_empty() {
            return Some("it should compile with no warning".into());
        }
        let named = |number| failure.is_some_and(|failure| failure.lines.contains(&number));
        let is_at = |code: &str| {
            ((1..).zip(kernels.lines())).any(|(number, line)| named(number) && line.contains(code))
        };
        if let Some(code) = self.at.as_deref().filter(|code| !is_at(code)) {
            return Some(format!("the finding should be at `{code}`"));
        }
        let unwrapped = told.replace('\n', " ");
        let unsaid = self
            .says
            .as_deref()
            .filter(|text| !unwrapped.contains(text));
        unsaid.map(|text| format!("it should say `{text}`"))
    }
}

//! Marking answers that were handed in. It changes nothing in their folders, and neither believes
//! nor writes a record of progress.

mod class;
mod hand_in;
mod names;
mod sheet;
mod spreadsheet;

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{ensure, Result};
use book_repo::files::shown;
use book_repo::Repo;
use serde::Serialize;

use crate::exercise::Exercise;
use crate::judge::{self, Judge};
use crate::work::Work;
use crate::{catalogue, own, parallel, report};
use class::Class;
use hand_in::{Found, HandIn};
pub use sheet::Format;
use sheet::{printable, Row, Sheet};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Passed,
    Failed,
    Missing,
}

impl Verdict {
    fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Missing => "missing",
        }
    }
}

/// What became of one answer.
struct Mark {
    verdict: Verdict,
    /// The kind of failure, or what is wrong with the files.
    cause: String,
    /// A line of what the student would have been told.
    detail: String,
    /// How the files were chosen, or what there was in their place.
    notes: Vec<String>,
}

impl Mark {
    fn reason(&self) -> String {
        let first = joined([&self.cause, &self.detail], ": ");
        joined([&first].into_iter().chain(&self.notes), "; ")
    }

    /// As `--all` has it.
    fn briefly(&self) -> String {
        let verdict = match self.verdict {
            Verdict::Passed => "passed".to_owned(),
            Verdict::Failed => format!("failed ({})", self.cause),
            Verdict::Missing => "not started".to_owned(),
        };
        printable(&joined([&verdict, &self.notes.join("; ")], ": "))
    }
}

fn joined<'a>(parts: impl IntoIterator<Item = &'a String>, between: &str) -> String {
    let parts = parts.into_iter().filter(|part| !part.is_empty());
    Vec::from_iter(parts.map(String::as_str)).join(between)
}

/// Tries every answer in `work` with one seed, prints each mark, and says whether all passed.
pub fn all(repo: &Repo, exercises: &[Exercise], work: &Work, seed: Option<u64>) -> Result<bool> {
    let folder = &work.folder;
    ensure!(folder.is_dir(), "there is no folder {}", shown(folder));
    let seed = seed.unwrap_or_else(judge::fresh_seed);
    let known = Vec::from_iter(exercises.iter().map(|exercise| &*exercise.name));
    let mut hand_in = HandIn::list(folder, &known);
    hand_in.trusts_links = true;
    let marks = marks(repo, &[hand_in], exercises, seed)?;
    for (exercise, mark) in exercises.iter().zip(&marks) {
        println!("{:<15} {}", exercise.name, mark.briefly());
    }
    let passed = marks.iter().filter(|mark| mark.verdict == Verdict::Passed);
    let (passed, all) = (passed.count(), exercises.len());
    println!("\n{passed} of {all} passed, with --seed {seed}");
    Ok(passed == all)
}

/// Marks each folder in `folder` as one student's, with one seed for all, and prints the marks.
pub fn class(
    repo: &Repo,
    folder: &Path,
    exercises: &[Exercise],
    seed: Option<u64>,
    format: Format,
) -> Result<()> {
    let Class { students, warnings } = Class::list(folder)?;
    let (book, seed) = (
        catalogue::all(repo)?,
        seed.unwrap_or_else(judge::fresh_seed),
    );
    let known = Vec::from_iter(book.iter().chain(exercises).map(|exercise| &*exercise.name));
    let hand_ins = Vec::from_iter(students.iter().map(|(_, each)| HandIn::list(each, &known)));
    if io::stderr().is_terminal() {
        let (students, exercises) = (students.len(), exercises.len());
        eprintln!("marking {students} student(s) on {exercises} exercise(s)");
    }
    let marks = marks(repo, &hand_ins, exercises, seed)?;
    let row = |((student, exercise), mark): ((&(String, _), &Exercise), Mark)| Row {
        student: student.0.clone(),
        exercise: exercise.name.clone(),
        verdict: mark.verdict,
        reason: mark.reason(),
    };
    let sheet = Sheet {
        format: 1,
        seed,
        marks: Vec::from_iter(pairs(&students, exercises).zip(marks).map(row)),
        warnings,
    };
    print!("{}", sheet.text(format)?);
    for warning in &sheet.warnings {
        eprintln!("warning: {}", printable(warning));
    }
    if format == Format::Csv {
        eprintln!("Marked with --seed {seed}");
    }
    Ok(())
}

/// Each student with each exercise.
fn pairs<'a, T>(
    students: &'a [T],
    exercises: &'a [Exercise],
) -> impl Iterator<Item = (&'a T, &'a Exercise)> {
    (students.iter()).flat_map(move |student| exercises.iter().map(move |each| (student, each)))
}

/// A mark for each of the [`pairs`].
fn marks(repo: &Repo, hand_ins: &[HandIn], exercises: &[Exercise], seed: u64) -> Result<Vec<Mark>> {
    let judge = Judge::new(repo)?;
    for exercise in exercises {
        own::reference_passes(&judge, exercise, seed)?;
    }
    let jobs = Vec::from_iter(pairs(hand_ins, exercises));
    parallel::map(&jobs, |(hand_in, exercise)| {
        one(&judge, hand_in, exercise, seed)
    })
}

fn one(judge: &Judge, hand_in: &HandIn, exercise: &Exercise, seed: u64) -> Result<Mark> {
    let Found { answer, mut notes } = hand_in.find(exercise, &exercise.answer("starter")?);
    let (verdict, cause, detail) = match answer {
        None => {
            let files = exercise
                .endings()
                .map(|e| format!("no {}.{e}", exercise.name));
            (Verdict::Missing, Vec::from_iter(files).join(" and "), None)
        }
        Some(Err(error)) => (Verdict::Failed, format!("{error:#}"), None),
        Some(Ok(answer)) => {
            let outcome = judge.check(exercise, &answer, seed)?;
            let detail = report::in_a_line(&outcome);
            match outcome.failure {
                Some(failure) => (Verdict::Failed, failure.kind, detail),
                None => {
                    let includes = answer.values().any(|text| includes_a_file(text));
                    notes.extend(includes.then(|| "it includes another file".into()));
                    (Verdict::Passed, String::new(), None)
                }
            }
        }
    };
    Ok(Mark {
        verdict,
        cause,
        detail: detail.unwrap_or_default(),
        notes,
    })
}

/// No right answer needs to, and that file may be a solution or another student's answer.
fn includes_a_file(text: &str) -> bool {
    let code = text.lines().flat_map(|line| line.split("//").next());
    let code: String = code.flat_map(str::split_whitespace).collect();
    ["#include", "include!", "#[path"]
        .iter()
        .any(|sign| code.contains(sign))
}

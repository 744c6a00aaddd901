//! The list of the book's exercises.

use anyhow::{Context, Result};
use book_exercises::{Exercise, EXERCISES};
use book_verdict::{Description, Kind};
use serde::Serialize;

#[derive(Serialize)]
pub struct Entry {
    name: &'static str,
    chapter: &'static str,
    title: String,
    kind: Kind,
    hints: Vec<String>,
    /// `None` if an answer is in Rust, and so needs the terminal.
    starter: Option<Starter>,
}

#[derive(Serialize)]
struct Starter {
    file: String,
    source: &'static str,
}

/// In the order of the book: by chapter, then by kind, and then by name.
pub fn all() -> Result<Vec<Entry>> {
    let mut entries = EXERCISES.iter().map(entry).collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| (entry.chapter, entry.kind));
    Ok(entries)
}

fn entry(exercise: &Exercise) -> Result<Entry> {
    let (description, file) = (description(exercise)?, file(exercise));
    Ok(Entry {
        name: exercise.name,
        chapter: exercise.chapter,
        title: description.title,
        kind: description.kind,
        hints: description.hints,
        starter: exercise.starter.map(|source| Starter { file, source }),
    })
}

pub fn description(exercise: &Exercise) -> Result<Description> {
    Description::parse(exercise.description).context(exercise.name)
}

/// The name that an answer is compiled under, as in the terminal.
pub fn file(exercise: &Exercise) -> String {
    format!("{}.cu", exercise.name)
}

//! The exercises that there are. The book's summary gives their order, and each one's page gives
//! its title and its hints.

use crate::shell::{self, root};
use anyhow::{bail, Context, Result};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The texts of an answer, by the ending of each file's name: `cu`, `rs`, or both.
pub type Answer = BTreeMap<&'static str, String>;

const ENDINGS: [&str; 2] = ["cu", "rs"];

pub struct Exercise {
    pub name: String,
    /// The chapter's folder, such as `04-dot`.
    pub chapter: String,
    pub title: String,
    pub hints: Vec<String>,
}

/// Every exercise, in the order of the book.
pub fn all() -> Result<Vec<Exercise>> {
    let summary = read(&root().join("book/src/SUMMARY.md"))?;
    (summary.lines())
        .filter_map(|line| line.rsplit_once("](")?.1.trim_end().strip_suffix(".md)"))
        .filter_map(|page| page.split_once("/exercise-"))
        .map(|(chapter, name)| Exercise::read(chapter, name))
        .collect()
}

pub fn find<'a>(exercises: &'a [Exercise], name: &str) -> Result<&'a Exercise> {
    if let Some(exercise) = exercises.iter().find(|exercise| exercise.name == name) {
        return Ok(exercise);
    }
    let mut names: Vec<&str> = exercises.iter().map(|e| e.name.as_str()).collect();
    let typed = name.to_lowercase();
    let overlaps = |known: &str| known.contains(&typed) || typed.contains(known);
    names.sort_by_key(|known| (!overlaps(known), strsim::levenshtein(known, &typed)));
    names.truncate(3);
    bail!(
        "there is no exercise {name:?}. The nearest are: {}\n`cargo xtask exercise` lists them all",
        names.join(", ")
    )
}

impl Exercise {
    fn read(chapter: &str, name: &str) -> Result<Self> {
        let mut exercise = Self {
            name: name.to_owned(),
            chapter: chapter.to_owned(),
            title: String::new(),
            hints: Vec::new(),
        };
        let page = read(&exercise.page())?;
        let heading = (page
            .lines()
            .find_map(|line| line.strip_prefix("# Exercise: ")))
        .with_context(|| {
            format!(
                "{} has no title `Exercise: …`",
                shell::display(&exercise.page())
            )
        })?;
        exercise.title = heading.to_owned();
        exercise.hints = hints(&page);
        Ok(exercise)
    }

    pub fn page(&self) -> PathBuf {
        root().join(format!(
            "book/src/{}/exercise-{}.md",
            self.chapter, self.name
        ))
    }

    /// One of its sources, such as `starter.cu`.
    pub fn source(&self, file: &str) -> PathBuf {
        root().join(format!(
            "book/exercises/{}/{}/{file}",
            self.chapter, self.name
        ))
    }

    /// The endings of the files that the reader edits.
    pub fn endings(&self) -> impl Iterator<Item = &'static str> + '_ {
        (ENDINGS.into_iter()).filter(|ending| self.source(&format!("starter.{ending}")).exists())
    }

    /// The `starter` or the `solution`.
    pub fn answer(&self, stem: &str) -> Result<Answer> {
        (self.endings())
            .map(|ending| Ok((ending, read(&self.source(&format!("{stem}.{ending}")))?)))
            .collect()
    }
}

/// Reads a file the same way whichever line ends an editor gave it.
pub fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", shell::display(path)))?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// What a page folds away under `Hint 1`, `Hint 2` and so on.
fn hints(page: &str) -> Vec<String> {
    (page.split("<summary>Hint ").skip(1))
        .filter_map(|rest| rest.split_once("</summary>")?.1.split_once("</details>"))
        .map(|(hint, _)| hint.trim().to_owned())
        .collect()
}

//! One exercise: a folder that holds its description and its sources.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};

use anyhow::{ensure, Context, Result};
use book_plan::Plan;
use book_repo::files::{self, shown};
use book_verdict::Description;

use crate::text::read;

/// The texts of an answer, by the ending of each file's name: `cu`, `rs`, or both.
pub type Answer = BTreeMap<&'static str, String>;

/// The kernels of an exercise in which the reader edits only Rust.
pub const GIVEN: &str = "given.cu";
pub const DESCRIPTION: &str = "exercise.toml";
pub const ENDINGS: [&str; 2] = ["cu", "rs"];

/// An exercise whose description has been read.
pub struct Exercise {
    /// The name of its folder. The reader types it, and their files are named for it.
    pub name: String,
    /// The name of the folder above that, such as `04-dot`.
    pub chapter: String,
    /// What its `exercise.toml` says.
    pub description: Description,
    /// The page that poses it, and shows its starter and its solution.
    pub page: PathBuf,
    /// Where its description and its sources are.
    pub folder: PathBuf,
    /// The cases of a teacher's own exercise, which has no chapter, and its starter for a page.
    pub(crate) plan: Option<Plan>,
}

impl Exercise {
    /// Reads one of the book's exercises. The page is not read.
    pub fn load(folder: &Path, page: PathBuf) -> Result<Self> {
        let name = name_of(folder)?;
        let path = folder.join(DESCRIPTION);
        let exercise = Self {
            name,
            chapter: files::name(folder.parent().unwrap_or(folder)),
            description: Description::parse(&read(&path)?).with_context(|| shown(&path))?,
            page,
            folder: folder.to_owned(),
            plan: None,
        };
        ensure!(
            exercise.endings().next().is_some(),
            "{} has no starter.cu and no starter.rs",
            shown(folder)
        );
        Ok(exercise)
    }

    /// Whether it is a teacher's own, and not the book's.
    pub fn is_own(&self) -> bool {
        self.plan.is_some()
    }

    /// The command that checks it.
    pub(crate) fn command(&self) -> String {
        let word = match self.is_own() {
            true => shown(&self.folder),
            false => self.name.clone(),
        };
        let is_plain = |c: char| c.is_alphanumeric() || "-_.:".contains(c) || path::is_separator(c);
        let word = match &*word {
            "" => ".".to_owned(),
            plain if plain.chars().all(is_plain) => word,
            _ if cfg!(windows) => format!("\"{word}\""),
            _ => format!("'{}'", word.replace('\'', "'\\''")),
        };
        format!("cargo xtask exercise {word}")
    }

    /// One of its sources, such as `starter.cu`.
    pub(crate) fn source(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// The endings of the files that the reader edits.
    pub(crate) fn endings(&self) -> impl Iterator<Item = &'static str> + '_ {
        (ENDINGS.into_iter()).filter(|ending| self.source(&format!("starter.{ending}")).exists())
    }

    /// The `starter` or the `solution`.
    pub(crate) fn answer(&self, stem: &str) -> Result<Answer> {
        (self.endings())
            .map(|ending| Ok((ending, read(&self.source(&format!("{stem}.{ending}")))?)))
            .collect()
    }
}

/// An exercise is named by its folder.
pub fn name_of(folder: &Path) -> Result<String> {
    let name = files::name(folder);
    let is_plain = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-');
    ensure!(
        name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(is_plain),
        "{}: start an exercise's name with a letter, and use only a-z, 0-9 and `-`",
        shown(folder)
    );
    Ok(name)
}

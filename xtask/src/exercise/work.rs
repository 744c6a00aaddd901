//! The reader's folder, which holds a copy of each exercise that they have started.

use super::catalogue::{self, Answer, Exercise};
use crate::shell::root;
use anyhow::{Context, Result};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Names another folder than `book/exercises/work`.
pub const VARIABLE: &str = "BOOK_WORK";

pub struct Work {
    pub folder: PathBuf,
}

impl Work {
    pub fn locate() -> Self {
        let chosen = env::var_os(VARIABLE).filter(|folder| !folder.is_empty());
        Self {
            folder: chosen.map_or_else(|| root().join("book/exercises/work"), PathBuf::from),
        }
    }

    pub fn file(&self, exercise: &Exercise, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", exercise.name))
    }

    /// The exercise's files, for a sentence.
    pub fn describe(&self, exercise: &Exercise) -> String {
        let files = exercise.endings().map(|e| shown(&self.file(exercise, e)));
        files.collect::<Vec<_>>().join(" and ")
    }

    pub fn has_started(&self, exercise: &Exercise) -> bool {
        (exercise.endings()).any(|ending| self.file(exercise, ending).exists())
    }

    /// Copies in each starter that is not here yet. Nothing is ever overwritten.
    pub fn start(&self, exercise: &Exercise) -> Result<()> {
        for (ending, text) in exercise.answer("starter")? {
            let path = self.file(exercise, ending);
            if path.symlink_metadata().is_err() {
                fs::create_dir_all(&self.folder)
                    .and_then(|()| fs::File::create_new(&path)?.write_all(text.as_bytes()))
                    .with_context(|| format!("cannot make {}", shown(&path)))?;
                println!("Made your copy: {}", shown(&path));
            }
        }
        Ok(())
    }

    pub fn read(&self, exercise: &Exercise) -> Result<Answer> {
        (exercise.endings())
            .map(|ending| Ok((ending, catalogue::read(&self.file(exercise, ending))?)))
            .collect()
    }

    /// Moves the reader's attempt into `old/`, under the first number that is free.
    pub fn set_aside(&self, exercise: &Exercise) -> Result<()> {
        let old = self.folder.join("old");
        let place = |number, ending| old.join(format!("{}-{number}.{ending}", exercise.name));
        let mut number = 1;
        while exercise.endings().any(|e| place(number, e).exists()) {
            number += 1;
        }
        for ending in exercise.endings() {
            let (from, to) = (self.file(exercise, ending), place(number, ending));
            if from.exists() {
                fs::create_dir_all(&old)
                    .and_then(|()| fs::rename(&from, &to))
                    .with_context(|| format!("cannot move {} to {}", shown(&from), shown(&to)))?;
                println!("Kept your attempt: {}", shown(&to));
            }
        }
        Ok(())
    }
}

/// A path that works from the folder where the reader typed the command.
pub fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    let path = path.strip_prefix(here).unwrap_or(path);
    path.display().to_string()
}

//! The reader's folder, which holds a copy of each exercise that they have started.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, process};

use anyhow::{Context, Result};
use book_compiler::guard::{lock, Deferred};
use book_repo::files::shown;
use book_repo::Repo;

use crate::exercise::{Answer, Exercise};
use crate::text;

/// Names the reader's folder.
const VARIABLE: &str = "BOOK_WORK";
/// The folder that is used otherwise.
pub const IN_A_CHECKOUT: &str = "book/exercises/work";
/// The folder in which `--reset` keeps attempts.
pub const OLD: &str = "old";

/// A folder of answers.
pub struct Work {
    /// It need not exist yet.
    pub folder: PathBuf,
}

impl Work {
    /// The folder that `BOOK_WORK` names, or else the one in the checkout.
    pub fn locate(repo: &Repo) -> Self {
        let chosen = env::var_os(VARIABLE).filter(|folder| !folder.is_empty());
        Self {
            folder: chosen.map_or_else(|| repo.path(IN_A_CHECKOUT), PathBuf::from),
        }
    }

    pub(crate) fn file(&self, exercise: &Exercise, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", exercise.name))
    }

    /// The exercise's files, for a sentence.
    pub(crate) fn describe(&self, exercise: &Exercise) -> String {
        let files = exercise.endings().map(|e| shown(&self.file(exercise, e)));
        files.collect::<Vec<_>>().join(" and ")
    }

    pub(crate) fn has_started(&self, exercise: &Exercise) -> bool {
        (exercise.endings()).any(|ending| self.file(exercise, ending).exists())
    }

    pub(crate) fn read(&self, exercise: &Exercise) -> Result<Answer> {
        (exercise.endings())
            .map(|ending| Ok((ending, text::read(&self.file(exercise, ending))?)))
            .collect()
    }

    /// Makes the folder if need be, and waits until no other command is changing it.
    pub(crate) fn take_turn(&self) -> Result<Turn<'_>> {
        let folder = &self.folder;
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", shown(folder)))?;
        Ok(Turn {
            work: self,
            lock: lock::wait_for(folder, || {}),
            signals: Some(Deferred::begin()),
            news: String::new(),
        })
    }
}

/// The right to change a reader's folder. One command has it at a time, and Ctrl-C waits for it.
pub struct Turn<'a> {
    pub work: &'a Work,
    lock: Option<File>,
    signals: Option<Deferred>,
    /// What was done, to tell the reader afterwards.
    news: String,
}

impl Turn<'_> {
    /// Writes a file whole, or not at all.
    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        let draft = path.with_file_name(format!(".draft-{}", process::id()));
        let written = File::create(&draft)
            .and_then(|mut file| file.write_all(text.as_bytes()).and(file.sync_all()))
            .and_then(|()| fs::rename(&draft, path));
        (written.inspect_err(|_| _ = fs::remove_file(&draft)))
            .with_context(|| format!("cannot write {}", shown(path)))
    }

    /// Copies in each starter that is not here yet. Nothing is ever overwritten.
    pub fn start(&mut self, exercise: &Exercise) -> Result<()> {
        for (ending, text) in exercise.answer("starter")? {
            let path = self.work.file(exercise, ending);
            if path.symlink_metadata().is_err() {
                self.write(&path, &text)?;
                self.news += &format!("Made your copy: {}\n", shown(&path));
            }
        }
        Ok(())
    }

    /// Moves the reader's attempt into `old/`, under the first number that is free.
    pub fn set_aside(&mut self, exercise: &Exercise) -> Result<()> {
        let old = self.work.folder.join(OLD);
        let place = |number, ending| old.join(format!("{}-{number}.{ending}", exercise.name));
        let mut number = 1;
        while exercise.endings().any(|e| place(number, e).exists()) {
            number += 1;
        }
        for ending in exercise.endings() {
            let (from, to) = (self.work.file(exercise, ending), place(number, ending));
            if from.exists() {
                fs::create_dir_all(&old)
                    .and_then(|()| fs::rename(&from, &to))
                    .with_context(|| format!("cannot move {} to {}", shown(&from), shown(&to)))?;
                self.news += &format!("Kept your attempt: {}\n", shown(&to));
            }
        }
        Ok(())
    }
}

/// Printing can wait for ever on a full pipe, so it comes when nothing is held any more.
impl Drop for Turn<'_> {
    fn drop(&mut self) {
        drop((self.lock.take(), self.signals.take()));
        print!("{}", self.news);
    }
}

//! A class's folder: who the students are.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure, Context, Result};
use book_repo::files::{self, shown};

use super::names;
use crate::exercise::ENDINGS;
use crate::progress;
use crate::work::OLD;

pub struct Class {
    /// Each student's name and folder, in order.
    pub students: Vec<(String, PathBuf)>,
    /// What is in the folder and was not marked, or was not as expected.
    pub warnings: Vec<String>,
}

impl Class {
    pub fn list(folder: &Path) -> Result<Self> {
        let name = folder.display();
        if folder.is_file() {
            bail!("{name} is a file: unpack it, and name the folder that has a folder for each student");
        }
        ensure!(folder.is_dir(), "there is no folder {name}");
        let entries = fs::read_dir(folder).and_then(|all| all.map(|e| Ok(e?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.with_context(|| format!("cannot list {name}"))?;
        entries.retain(|entry| !names::is_litter(&files::name(entry)));
        entries.sort();
        let (folders, loose): (Vec<_>, Vec<_>) = entries.into_iter().partition(|e| e.is_dir());

        if is_one_students(&folders, &loose) {
            let student = files::name(&folder.canonicalize()?);
            let warning = format!(
                "{name} holds answers, and not a folder for each student, so it was marked as one student"
            );
            return Ok(Self {
                students: vec![(student, folder.to_owned())],
                warnings: vec![warning],
            });
        }
        let warnings = Vec::from_iter(loose.iter().map(|file| {
            let cause = match names::is_archive(&files::name(file)) {
                true => "it is not unpacked",
                false => "it is in no student's folder",
            };
            format!("{} was not marked: {cause}", shown(file))
        }));
        if folders.is_empty() {
            let error = format!("{name} has no students: it needs a folder for each");
            bail!([vec![error], warnings].concat().join("\n"));
        }
        let students = Vec::from_iter(folders.into_iter().map(|each| (files::name(&each), each)));
        Ok(Self { students, warnings })
    }
}

/// It has answers at its top, and no folder but the one that `--reset` makes. With a record of
/// progress beside them, it may have any others, so long as those have no record of their own.
fn is_one_students(folders: &[PathBuf], loose: &[PathBuf]) -> bool {
    let is_answer = |file: &PathBuf| ENDINGS.contains(&names::ending(&files::name(file)).as_str());
    let has_record = loose.iter().any(|file| file.ends_with(progress::FILE));
    let is_a_student = |folder: &PathBuf| match has_record {
        true => folder.join(progress::FILE).exists(),
        false => !folder.ends_with(OLD),
    };
    loose.iter().any(is_answer) && !folders.iter().any(is_a_student)
}

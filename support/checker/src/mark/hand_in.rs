//! Finding the answers in a folder as a student handed it in, or else the reason why not.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure, Context, Result};
use book_repo::files;
use walkdir::{DirEntry, WalkDir};

use super::names;
use crate::exercise::{Answer, Exercise, ENDINGS};
use crate::text;
use crate::work::{IN_A_CHECKOUT, OLD};

/// Far more than a checkout of the book has, without its build.
const MOST_ENTRIES: usize = 20_000;
/// A note names this many files.
const MOST_NAMED: usize = 3;

/// One student's files.
pub struct HandIn<'a> {
    folder: PathBuf,
    /// Whether a link may lead out of the folder, where it might find another student's work.
    pub trusts_links: bool,
    /// Each file, from the folder, with the exercise that it is named for.
    files: Vec<(PathBuf, Option<&'a str>)>,
    /// Where an answer may be that could not be seen.
    blind_spots: Vec<String>,
}

/// What a folder has for one exercise.
pub struct Found {
    /// `None` if there is no file for it. An error if the files cannot be taken as an answer.
    pub answer: Option<Result<Answer>>,
    /// What the teacher should know of how the files were chosen.
    pub notes: Vec<String>,
}

impl<'a> HandIn<'a> {
    /// Lists `folder`. `known` has the name of every exercise, and not only those to be marked.
    pub fn list(folder: &Path, known: &[&'a str]) -> Self {
        let is_wanted = |entry: &DirEntry| {
            let is_a_build = entry.path().join("CACHEDIR.TAG").exists();
            !names::is_litter(&entry.file_name().to_string_lossy()) && !is_a_build
        };
        let files_first = |entry: &DirEntry| (entry.file_type().is_dir(), entry.path().to_owned());
        let walk = WalkDir::new(folder).min_depth(1).sort_by_key(files_first);
        let mut walk = walk.into_iter().filter_entry(is_wanted);
        let inside = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
        let (mut files, mut blind_spots) = (Vec::new(), Vec::new());
        for entry in walk.by_ref().take(MOST_ENTRIES) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => {
                    let (path, name) = (inside(entry.path()), files::name(entry.path()));
                    if names::is_archive(&name) {
                        blind_spots.push(format!("{} is not unpacked", spelled(&path)));
                    } else if entry.path().is_dir() {
                        blind_spots.push(format!("{} is a link to a folder", spelled(&path)));
                    } else {
                        files.push((path, names::exercise(&name, known)));
                    }
                }
                Err(error) => {
                    let name = files::name(error.path().unwrap_or(folder));
                    let cause = error.io_error().map(ToString::to_string);
                    blind_spots.push(format!("cannot list {name}: {}", cause.unwrap_or_default()));
                }
            }
        }
        if walk.next().is_some() {
            blind_spots.push(format!("only the first {MOST_ENTRIES} files were seen"));
        }
        // A whole checkout has files of the book's own that are named like answers.
        let is_work = |path: &Path| (path.ancestors()).any(|above| above.ends_with(IN_A_CHECKOUT));
        if files.iter().any(|(path, _)| is_work(path)) {
            files.retain(|(path, _)| is_work(path));
        }
        Self {
            folder: folder.to_owned(),
            trusts_links: false,
            files,
            blind_spots,
        }
    }

    /// Looks for the answer to an exercise, whose starter is given.
    pub fn find(&self, exercise: &Exercise, starter: &Answer) -> Found {
        let name = &exercise.name;
        if (starter.keys()).all(|ending| self.candidates(name, ending).is_empty()) {
            let (answer, notes) = (None, self.in_place_of(name));
            return Found { answer, notes };
        }
        let mut notes = Vec::new();
        let choose = |(&ending, starter): (_, &String)| {
            Ok((ending, self.choose(name, ending, starter, &mut notes)?))
        };
        let answer: Result<Answer> = starter.iter().map(choose).collect();
        if answer.as_ref().is_ok_and(|answer| answer == starter) {
            notes.push("it is the starter, unchanged".into());
        }
        let answer = Some(answer);
        Found { answer, notes }
    }

    fn candidates(&self, name: &str, ending: &str) -> Vec<&Path> {
        let is_one = |(path, owner): &&(PathBuf, Option<&str>)| {
            let is_set_aside = path.with_file_name("").ends_with(OLD);
            *owner == Some(name) && names::ending(&files::name(path)) == ending && !is_set_aside
        };
        Vec::from_iter((self.files.iter().filter(is_one)).map(|(path, _)| path.as_path()))
    }

    /// The text of the one file that was meant. Copies of it, and of the starter, do not count.
    fn choose(
        &self,
        name: &str,
        ending: &str,
        starter: &str,
        notes: &mut Vec<String>,
    ) -> Result<String> {
        let proper = format!("{name}.{ending}");
        let rank = |path: &Path| (path.components().count(), !path.ends_with(&proper));
        let mut paths = self.candidates(name, ending);
        paths.sort_by_key(|path| rank(path));
        let mut rivals: Vec<(&Path, Result<String>)> = Vec::new();
        let holds = |read: &Result<String>, text: &str| read.as_ref().is_ok_and(|is| is == text);
        for path in paths {
            let read = self.read(path);
            if !(rivals.iter().flat_map(|(_, read)| read)).any(|text| holds(&read, text)) {
                rivals.push((path, read));
            }
        }
        if rivals.len() > 1 {
            rivals.retain(|(_, read)| !holds(read, starter));
        }
        let paths = Vec::from_iter(rivals.iter().map(|(path, _)| *path));
        let (path, read) = (rivals.into_iter().next()).ok_or(anyhow!("there is no {proper}"))?;
        if let Some(second) = paths.get(1) {
            let is_clear = path.ends_with(&proper) && rank(path) < rank(second);
            ensure!(
                is_clear,
                "several files could be {proper}: {}",
                some_of(&paths)
            );
            notes.push(format!(
                "marked {}, not {}",
                spelled(path),
                some_of(&paths[1..])
            ));
        } else if !path.ends_with(&proper) {
            notes.push(format!("marked {}", spelled(path)));
        }
        read.with_context(|| format!("cannot read {}", spelled(path)))
    }

    fn read(&self, file: &Path) -> Result<String> {
        let path = self.folder.join(file);
        ensure!(
            self.trusts_links
                || path
                    .canonicalize()?
                    .starts_with(self.folder.canonicalize()?),
            "it is a link that leads out of the folder"
        );
        text::read_unnamed(&path)
    }

    /// What the folder has that may have been meant as a missing answer.
    fn in_place_of(&self, name: &str) -> Vec<String> {
        let is_near = |(path, owner): &&(PathBuf, Option<&str>)| match owner {
            Some(owner) => *owner == name,
            None => ENDINGS.contains(&names::ending(&files::name(path)).as_str()),
        };
        let near = Vec::from_iter(self.files.iter().filter(is_near).map(|(path, _)| &**path));
        let mut notes = Vec::from_iter(self.blind_spots.iter().take(MOST_NAMED).cloned());
        if !near.is_empty() {
            notes.push(format!("there is {}", some_of(&near)));
        } else if self.files.is_empty() && notes.is_empty() {
            notes.push("the folder is empty".into());
        }
        notes
    }
}

/// The same on every system.
fn spelled(path: &Path) -> String {
    (path.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/")
}

fn some_of(paths: &[&Path]) -> String {
    let named = Vec::from_iter(paths.iter().take(MOST_NAMED).map(|path| spelled(path)));
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

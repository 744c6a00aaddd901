//! The book's exercises: each folder `book/exercises/NN-chapter/NAME` is one.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};

use anyhow::{bail, ensure, Result};
use book_repo::{files, Repo};

use crate::exercise::{Exercise, DESCRIPTION};
use crate::{own, pages};

/// Every exercise, in the order of the book: by chapter, then by kind, and then by name.
pub fn all(repo: &Repo) -> Result<Vec<Exercise>> {
    let mut exercises = Vec::new();
    for chapter in folders_in(&repo.path("book/exercises"))? {
        let chapter_name = files::name(&chapter);
        if !chapter_name.starts_with(|c: char| c.is_ascii_digit()) {
            continue;
        }
        for folder in folders_in(&chapter)? {
            let page = format!("{}{}.md", pages::PREFIX, files::name(&folder));
            let page = repo.path("book/src").join(&chapter_name).join(page);
            exercises.push(Exercise::load(&folder, page)?);
        }
    }
    exercises.sort_by_key(|exercise| (exercise.chapter.clone(), exercise.description.kind));
    no_name_is_used_twice(&exercises)?;
    Ok(exercises)
}

fn folders_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut entries = files::entries(folder)?;
    entries.retain(|entry| entry.is_dir());
    Ok(entries)
}

/// A reader's answers and progress go by the name alone.
fn no_name_is_used_twice(exercises: &[Exercise]) -> Result<()> {
    let mut chapters = BTreeMap::new();
    for Exercise { name, chapter, .. } in exercises {
        if let Some(first) = chapters.insert(name, chapter) {
            bail!("{first} and {chapter} both have an exercise named `{name}`");
        }
    }
    Ok(())
}

/// The exercises that `words` name, each once. A word is the name of one of the book's, or the path
/// of a teacher's own.
pub fn choose(repo: &Repo, words: &[String]) -> Result<Vec<Exercise>> {
    let mut chosen: Vec<Exercise> = Vec::new();
    for word in words {
        let exercise = one(all(repo)?, word)?;
        match chosen.iter().find(|earlier| earlier.name == exercise.name) {
            Some(earlier) => ensure!(
                is_same(&earlier.folder, &exercise.folder),
                "two exercises are named `{}`, and their answers would be one file",
                exercise.name
            ),
            None => chosen.push(exercise),
        }
    }
    Ok(chosen)
}

fn one(mut book: Vec<Exercise>, word: &str) -> Result<Exercise> {
    let folder = Path::new(word.strip_suffix(DESCRIPTION).unwrap_or(word)).join(".");
    let position = (book.iter().position(|each| each.name == word))
        .or_else(|| book.iter().position(|each| is_same(&each.folder, &folder)));
    if let Some(position) = position {
        return Ok(book.swap_remove(position));
    }
    if !folder.join(DESCRIPTION).exists() {
        if !word.contains(path::is_separator) {
            find(&book, word)?;
        }
        bail!("there is no exercise in {word}: that must be a folder with an {DESCRIPTION}");
    }
    let exercise = own::load(folder.components().as_path())?;
    ensure!(
        book.iter().all(|each| each.name != exercise.name),
        "the book has an exercise named `{}`, and their answers would be one file: rename {word}",
        exercise.name
    );
    Ok(exercise)
}

fn is_same(folder: &Path, other: &Path) -> bool {
    (folder.canonicalize()).is_ok_and(|folder| other.canonicalize().is_ok_and(|it| it == folder))
}

/// The exercise of this name. If there is none, the error offers the nearest names.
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

//! Knowing that a program's files are as they were when it was built.
//!
//! A stamp has a line for each file: a number that stands for its contents, and its path.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Headers here are many, and only an installer changes them, so they are not read.
const INSTALLED: [&str; 3] = ["/usr/include/", "/usr/lib/", "/bin/../"];

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn line(path: &Path) -> Option<String> {
    let name = path.to_str()?;
    let number = match INSTALLED.iter().any(|folder| name.contains(folder)) {
        true => hash(
            path.metadata()
                .and_then(|file| Ok((file.len(), file.modified()?)))
                .ok(),
        ),
        false => hash(fs::read(path).ok()),
    };
    Some(format!("{number:016x} {name}\n"))
}

/// The stamp for a build that began at `start`, and relies on some files being `absent`. There is
/// none if a file has changed since then.
pub fn of(files: &[PathBuf], absent: &BTreeSet<PathBuf>, start: SystemTime) -> Option<String> {
    let stamp = files.iter().chain(absent).map(|path| line(path)).collect();
    let during = start..=SystemTime::now();
    let is_settled = |path: &PathBuf| {
        let modified = path.metadata().and_then(|file| file.modified());
        modified.is_ok_and(|time| !during.contains(&time))
    };
    files.iter().all(is_settled).then_some(stamp)?
}

pub fn holds(stamp: &str) -> bool {
    let now = |old: &str| line(old.split_once(' ')?.1.trim_end_matches('\n').as_ref());
    stamp
        .split_inclusive('\n')
        .all(|old| now(old).as_deref() == Some(old))
}

/// The files in the rule that `nvcc -MD` writes. It has one a line, and escapes only spaces.
pub fn prerequisites(rule: &str) -> impl Iterator<Item = PathBuf> + '_ {
    let (_, files) = rule.split_once(" : ").unwrap_or_default();
    let names = files.lines().map(|line| line.trim_end_matches('\\').trim());
    (names.filter(|name| !name.is_empty())).map(|name| name.replace("\\ ", " ").into())
}

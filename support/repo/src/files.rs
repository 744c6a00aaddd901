//! Listing, reading, writing and copying files.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

pub use deviceemu_commands::scratch_in;

/// The files and folders directly in `folder`, in order, without hidden ones.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walk(folder, 1)?;
    Ok(entries.into_iter().map(DirEntry::into_path).collect())
}

/// Every file under `folder`, in order, without hidden ones and without what hidden folders hold.
pub fn under(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walk(folder, usize::MAX)?.into_iter();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    Ok(files.map(DirEntry::into_path).collect())
}

fn walk(folder: &Path, depth: usize) -> Result<Vec<DirEntry>> {
    let is_hidden = |entry: &DirEntry| entry.file_name().to_string_lossy().starts_with('.');
    // An editor may mark an open file with a link that leads nowhere.
    let leads_nowhere = |error: &walkdir::Error| {
        let kind = error.io_error().map(|error| error.kind());
        error.depth() > 0 && kind == Some(ErrorKind::NotFound)
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth);
    (walk.follow_links(true).sort_by_file_name().into_iter())
        .filter_entry(|entry| !is_hidden(entry))
        .filter(|entry| !entry.as_ref().is_err_and(leads_nowhere))
        .collect::<Result<_, _>>()
        .with_context(|| format!("cannot list {}", shown(folder)))
}

/// Reads a file of UTF-8.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", shown(path)))
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, contents))
        .with_context(|| format!("cannot write {}", shown(path)))
}

/// Copies a file with its permissions, or a folder with the files [`under`] it.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        return (under(from)?.iter())
            .try_for_each(|file| copy(file, &to.join(file.strip_prefix(from)?)));
    }
    fs::create_dir_all(to.parent().unwrap_or(to))
        .and_then(|()| fs::copy(from, to).map(drop))
        .with_context(|| format!("cannot copy {} to {}", shown(from), shown(to)))
}

/// The last part of a path.
pub fn name(path: &Path) -> String {
    (path.file_name().unwrap_or_default().to_string_lossy()).into_owned()
}

/// Whether a file's name ends in a dot and this `extension`.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|end| end == extension)
}

/// A path that works from the folder where the reader typed the command.
pub fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    let path = path.strip_prefix(here).unwrap_or(path);
    path.display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_is_in_order_and_leaves_out_what_is_hidden() -> Result<()> {
        // The folder's own name starts with a dot.
        let folder = tempfile::tempdir()?;
        let path = |name| folder.path().join(name);
        for name in ["c", "b/z", "b/.swap", ".git/config", "a"] {
            write(&path(name), "")?;
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink("nowhere", path(".#a"))?;
        assert_eq!(entries(folder.path())?, ["a", "b", "c"].map(path));
        assert_eq!(under(folder.path())?, ["a", "b/z", "c"].map(path));

        let missing = under(&path("gone")).unwrap_err().to_string();
        assert!(missing.starts_with("cannot list") && missing.ends_with("gone"));
        Ok(())
    }
}

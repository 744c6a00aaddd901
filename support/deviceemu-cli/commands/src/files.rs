//! Writing files that another process may be using, or writing too.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use book_compiler::guard::Scratch;

/// A new temporary folder in `parent`, which even Ctrl-C does not leave behind.
pub fn scratch_in(parent: &Path) -> std::io::Result<Scratch> {
    Scratch::new(|| Ok(tempfile::tempdir_in(parent)?.keep()))
}

/// Makes `path` hold `contents` and be executable, in one step. If it does already, it is left alone.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|held| held == contents) {
        return Ok(());
    }
    in_one_step(path, |draft| {
        fs::write(draft, contents)?;
        #[cfg(unix)]
        fs::set_permissions(draft, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        Ok(())
    })
}

/// Makes `path` another name for `target`.
#[cfg(unix)]
pub fn link(path: &Path, target: &Path) -> Result<()> {
    if fs::read_link(path).is_ok_and(|linked| linked == target) {
        return Ok(());
    }
    in_one_step(path, |draft| std::os::unix::fs::symlink(target, draft))
}

/// Windows lets few users make links, so there it is a copy.
#[cfg(not(unix))]
pub fn link(path: &Path, target: &Path) -> Result<()> {
    replace(path, &fs::read(target)?)
}

fn in_one_step(path: &Path, make: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    let folder = path.with_file_name("");
    let written = fs::create_dir_all(&folder).and_then(|()| {
        let drafts = scratch_in(&folder)?;
        let draft = drafts.path().join("draft");
        make(&draft).and_then(|()| fs::rename(draft, path))
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

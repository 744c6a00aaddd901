//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{ensure, Context, Result};

/// Writes a file beside `path` and renames it into place, so that a failure leaves what was
/// there. A device or a pipe cannot be replaced, and is written directly.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        anyhow::Ok(writer.flush()?)
    };
    let written = if is_stream(path) {
        let stream = File::options().append(true).open(path);
        stream.map_err(Into::into).and_then(|stream| fill(&stream))
    } else {
        Draft::beside(path).and_then(|draft| {
            fill(&draft.file)?;
            draft.file.sync_all()?;
            Ok(fs::rename(&draft.path, &draft.target)?)
        })
    };
    written.with_context(|| cannot_write(path))
}

/// Fails if [`write_whole`] could not even begin, and changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    if !is_stream(path) {
        Draft::beside(path).with_context(|| cannot_write(path))?;
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Whether `path` is a device or a pipe, as against a file or a name for one.
pub fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd"];
    // On Windows, `NUL` and `CON` are short for `\\.\NUL` and `\\.\CON`.
    let is_device = |full: PathBuf| full.to_string_lossy().starts_with(r"\\.\");
    descriptors.iter().any(|name| path.starts_with(name))
        || cfg!(windows) && std::path::absolute(path).is_ok_and(is_device)
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// A temporary file, removed on drop unless it was renamed first.
struct Draft {
    file: File,
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    fn beside(target: &Path) -> Result<Self> {
        static DRAFTS: AtomicU32 = AtomicU32::new(0);

        let ends_in_slash = target.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!target.is_dir() && !ends_in_slash, "it is a folder");
        // Replace what a link points at, and not the link.
        let target = fs::canonicalize(target).unwrap_or_else(|_| target.into());
        let permissions = match fs::metadata(&target) {
            Ok(old) => Some(old.permissions()),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        ensure!(
            !permissions.as_ref().is_some_and(|old| old.readonly()),
            "it is read-only"
        );

        let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let path = target.with_file_name(format!(".draft-{}-{number}", std::process::id()));
        let draft = Self {
            file: File::create_new(&path)?,
            path,
            target,
        };
        if let Some(permissions) = permissions {
            draft.file.set_permissions(permissions)?;
        }
        Ok(draft)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // After the rename there is nothing left to remove.
        let _ = fs::remove_file(&self.path);
    }
}

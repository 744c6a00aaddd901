//! A temporary folder that is removed even after Ctrl-C.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io, thread};

use super::{Deferred, Job};

/// A folder that is removed when this is dropped. Until then, a signal to stop must wait.
pub struct Scratch {
    folder: PathBuf,
    signals: Deferred,
}

impl Scratch {
    /// Takes charge of the folder that `make` makes.
    pub fn new(make: impl FnOnce() -> io::Result<PathBuf>) -> io::Result<Self> {
        let signals = Deferred::begin();
        let folder = path::absolute(make()?)?;
        Ok(Self { folder, signals })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Starts a program, whose temporary files go into this folder.
    pub fn start(&self, command: &mut Command) -> io::Result<Job<'_>> {
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, &self.folder)));
        Job::start(command, &self.signals)
    }
}

/// This runs before `signals` is dropped, which is where an interrupted process ends.
impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.folder);
    }
}

/// A program that was just killed may still add a file, or hold one open.
pub fn remove(folder: &Path) {
    for _ in 0..20 {
        if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
        thread::sleep(Duration::from_millis(25));
    }
}

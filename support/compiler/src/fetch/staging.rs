//! Puts a tool in its place whole, or not at all.

use std::path::{self, Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{fs, io};

use crate::error::Result;
use crate::guard::{lock, note, remove, Job, Scratch};

/// Starts the name of a download that is under way, or whose process was killed.
const PREFIX: &str = ".fetching-";

/// The folder of the tool `name` in `tools`, once `verify` finds no fault with it.
///
/// If it does, `fill` makes the tool afresh, and what was there is kept until that has worked.
/// Of several processes that ask at once, one fetches and the rest wait.
pub fn provide(
    tools: &Path,
    name: &str,
    verify: &dyn Fn(&Path) -> Result<()>,
    fill: &dyn Fn(&Staging) -> Result<()>,
) -> Result<PathBuf> {
    let cannot_write = |error| format!("cannot write in {}: {error}", tools.display());
    let tools = &path::absolute(tools).map_err(cannot_write)?;
    let folder = tools.join(name);
    if verify(&folder).is_ok() {
        if !leftovers(tools).is_empty() {
            let _lock = lock::try_for(tools).inspect(|_| sweep(tools));
        }
        return Ok(folder);
    }

    fs::create_dir_all(tools).map_err(cannot_write)?;
    let waiting = format!("waiting for another download into {}", tools.display());
    let _lock = lock::wait_for(tools, || note(waiting)).inspect(|_| sweep(tools));
    match verify(&folder) {
        Ok(()) => return Ok(folder),
        Err(fault) if folder.exists() => note(format!("{name} must be fetched again: {fault}")),
        Err(_) => {}
    }
    let staging = Staging::new(tools).map_err(cannot_write)?;
    fill(&staging)?;
    verify(&staging.tool()).map_err(|fault| format!("{name} came damaged: {fault}"))?;
    (staging.replace(&folder))
        .map_err(|error| format!("cannot replace {}: {error}", folder.display()))?;
    Ok(folder)
}

fn leftovers(tools: &Path) -> Vec<PathBuf> {
    (fs::read_dir(tools).into_iter().flatten().flatten())
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
        .map(|entry| entry.path())
        .collect()
}

/// Only for the holder of the lock, who knows that no download is under way.
fn sweep(tools: &Path) {
    leftovers(tools).iter().for_each(|folder| remove(folder));
}

/// A hidden folder for one download. It is removed at the end, even after Ctrl-C.
pub struct Staging(Scratch);

impl Staging {
    fn new(tools: &Path) -> io::Result<Self> {
        let folder = tools.join(format!("{PREFIX}{}", process::id()));
        let staging = Self(Scratch::new(|| Ok(folder))?);
        fs::create_dir_all(staging.scratch())?;
        Ok(staging)
    }

    /// Where the tool is to be made. That folder does not exist yet.
    pub fn tool(&self) -> PathBuf {
        self.0.path().join("tool")
    }

    /// A folder for whatever else the download needs.
    pub fn scratch(&self) -> PathBuf {
        self.0.path().join("tmp")
    }

    /// Runs a program that downloads, and fails if it does. It gets no input, all that it prints
    /// goes to standard error, and its temporary files are removed with the rest.
    pub fn run(&self, command: &mut Command) -> Result<()> {
        let program = command.get_program().display().to_string();
        command.stdin(Stdio::null()).stdout(io::stderr());
        match self.0.start(command).and_then(Job::wait) {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(format!("`{program}` failed ({status})").into()),
            Err(error) => Err(format!("cannot run `{program}`: {error}").into()),
        }
    }

    fn replace(&self, folder: &Path) -> io::Result<()> {
        match fs::rename(folder, self.0.path().join("damaged")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => fs::rename(self.tool(), folder),
        }
    }
}

//! `cargo xtask kernels`: writes, or checks, the PTX that is committed beside each `.cu` file.

use std::path::{Path, PathBuf};

use anyhow::{ensure, Context, Result};
use book_compiler::{committed, Nvrtc, Source};
use book_repo::{files, Mode, Repo};
use clap::{ArgMatches, Command};

use crate::{cli, setup};

/// Every `.cu` file in or below these has committed PTX.
const FOLDERS: [&str; 3] = [
    "kernels/src",
    "support/deviceemu/tests/kernels",
    "book/src/playground",
];

pub fn command() -> Command {
    Command::new("kernels")
        .about("Refresh, or compare, the committed PTX")
        .arg(cli::words("PATH").help("Only this .cu file, or those in this folder"))
        .arg(cli::check())
}

pub fn run(repo: &Repo, args: &ArgMatches) -> Result<()> {
    let paths: Vec<String> = cli::words_of(args);
    let mut sources = Vec::new();
    for path in &paths {
        let found = sources_at(Path::new(path))?;
        ensure!(!found.is_empty(), "there is no .cu file at {path}");
        sources.extend(found);
    }
    if paths.is_empty() {
        sources = all_sources(repo)?;
    }
    refresh(repo, &setup::nvrtc(repo)?, &sources, cli::mode_of(args))
}

pub fn all_sources(repo: &Repo) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for folder in FOLDERS {
        sources.extend(sources_at(&repo.path(folder))?);
    }
    Ok(sources)
}

/// Compiles each source, and writes or compares its PTX. One failure does not hide the next.
pub fn refresh(repo: &Repo, nvrtc: &Nvrtc, sources: &[PathBuf], mode: Mode) -> Result<()> {
    let (mut failed, all) = (0, sources.len());
    for path in sources {
        if let Err(error) = refresh_one(repo, nvrtc, path, mode) {
            eprintln!("error: {error:#}");
            failed += 1;
        }
    }
    ensure!(failed == 0, "{failed} of {all} .cu files failed");
    println!("the PTX of {all} .cu file(s) is up to date");
    Ok(())
}

fn refresh_one(repo: &Repo, nvrtc: &Nvrtc, path: &Path, mode: Mode) -> Result<()> {
    let name = name_from_root(repo, path)?;
    let ptx = path.with_extension("ptx");
    let Some(compiled) = committed::replacement(&Source::read(path, &name)?, &ptx, nvrtc)? else {
        return Ok(());
    };
    ensure!(
        mode == Mode::Write,
        "the PTX of {name} is stale or missing: run `cargo xtask kernels {name}`"
    );
    if !compiled.warnings.is_empty() {
        eprintln!("{}", compiled.warnings);
    }
    files::write(&ptx, compiled.ptx)?;
    println!("wrote {}", repo.display(&ptx));
    Ok(())
}

fn sources_at(path: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = match path.is_dir() {
        true => files::under(path)?,
        false => vec![path.to_owned()],
    };
    paths.retain(|path| path.is_file() && files::has_extension(path, "cu"));
    Ok(paths)
}

fn name_from_root(repo: &Repo, path: &Path) -> Result<String> {
    let path = path.canonicalize()?;
    let relative = (path.strip_prefix(repo.root().canonicalize()?).ok())
        .with_context(|| format!("{} is outside the repository", path.display()))?;
    Ok(repo.display(relative))
}

//! The `workflows` step: actionlint checks the files for GitHub Actions, ours and the templates'.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{ensure, Context, Result};
use book_repo::{process, Repo};

use super::install;
use super::steps::Skipped;
use super::systems::toolchain::from_conda_forge;

const ACTIONLINT: &str = "1.7.12";

pub fn check(repo: &Repo) -> Result<()> {
    let actionlint = actionlint(repo).context(Skipped("no actionlint, and no micromamba"))?;
    let mut files = install::sources(repo).context(Skipped("this is not a git checkout"))?;
    files.retain(|file| file.ends_with(".yml") || file.ends_with(".yaml"));
    // A template's may have any path until it is copied, so a workflow is known by its contents.
    let has_jobs = |text: String| text.lines().any(|line| line == "jobs:");
    files.retain(|file| {
        file.starts_with(".github/workflows/")
            || std::fs::read_to_string(repo.path(file)).is_ok_and(has_jobs)
    });
    ensure!(!files.is_empty(), "there is no workflow");
    println!("checking {}", files.join(", "));
    process::run(
        Command::new(actionlint)
            .args(files)
            .current_dir(repo.root()),
    )
}

fn actionlint(repo: &Repo) -> Result<PathBuf> {
    if process::version(&mut Command::new("actionlint")).is_some() {
        return Ok("actionlint".into());
    }
    let (name, program) = (format!("actionlint-{ACTIONLINT}"), "bin/actionlint");
    let package = format!("actionlint={ACTIONLINT}");
    Ok(from_conda_forge(repo, &name, &[package], &[program])?.join(program))
}

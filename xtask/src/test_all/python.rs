//! The `python` step: ruff and mypy check the style and the types of every Python file.

use std::process::Command;

use anyhow::{ensure, Context, Result};
use book_repo::{process, Repo};

use super::install;
use super::steps::Skipped;
use crate::setup;

pub fn check(repo: &Repo) -> Result<()> {
    let tools = setup::python_checkers(repo).context(Skipped("no ruff and mypy"))?;
    let mut files = install::sources(repo).context(Skipped("this is not a git checkout"))?;
    files.retain(|file| file.ends_with(".py"));
    ensure!(!files.is_empty(), "there is no Python file");
    let run = |words: &str| {
        let mut python = Command::new("python3");
        python.arg("-m").args(words.split(' ')).args(&files);
        process::run(python.env("PYTHONPATH", &tools).current_dir(repo.root()))
    };
    run("ruff check --isolated --no-cache --line-length=100 --select=E,F,I,B,UP,ANN")?;
    run("ruff format --isolated --no-cache --line-length=100 --check")?;
    // PyTorch is too large to fetch for its types alone.
    run("mypy --strict --no-site-packages --ignore-missing-imports --cache-dir=target/mypy")
}

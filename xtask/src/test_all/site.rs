//! The `site` step: builds the site, and has `book/tests/site` use it in Chromium as a reader would.

use std::process::Command;

use anyhow::{Context, Result};
use book_repo::{files, process, Repo};

use super::browser;
use super::steps::Skipped;
use crate::{mdbook, setup, site};

const TESTS: &str = "book/tests/site";

pub fn check(repo: &Repo) -> Result<()> {
    let mut node = node(repo)?;
    let tools = site::Tools::fetch(repo).context(Skipped("a tool for the site is missing"))?;
    setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    super::listings::check(repo, &site::build(repo, &tools)?)?;
    mdbook::build(repo, &tools.mdbook)?;

    let mut tests = files::entries(&repo.path(TESTS))?;
    tests.retain(|path| files::name(path).ends_with(".test.js"));
    node.args(["--test", "--test-concurrency=1", "--test-reporter=spec"]);
    process::run(node.args(tests).env("XTASK", super::xtask()?))
}

/// Prints what the site that was last built downloads, and how long it takes.
pub fn measure(repo: &Repo) -> Result<()> {
    process::run(node(repo)?.arg(repo.path(TESTS).join("measure.js")))
}

/// Node.js, told where Playwright and the browser are.
fn node(repo: &Repo) -> Result<Command> {
    let browser = browser::find()?.context(Skipped(browser::MISSING))?;
    let modules = setup::playwright(repo).context(Skipped("no Playwright"))?;
    let mut node = Command::new("node");
    node.env(browser::VARIABLE, browser)
        .env("NODE_PATH", modules);
    Ok(node)
}

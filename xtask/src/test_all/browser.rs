//! The `browser` step: runs the scripts of `book/tests/browser`, which drive Chromium.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{ensure, Context, Result};
use book_repo::{process, Repo};
use which::which;

pub const SCRIPTS: &str = "book/tests/browser";
pub const VARIABLE: &str = "BOOK_BROWSER";
const NAMES: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
];
pub const MISSING: &str = "no Chromium or Chrome on PATH: install one, or set BOOK_BROWSER";

/// The browser that `BOOK_BROWSER` names, which must exist, or else the first on `PATH`.
pub fn find() -> Result<Option<PathBuf>> {
    let Some(named) = env::var_os(VARIABLE).filter(|name| !name.is_empty()) else {
        return Ok(NAMES.iter().find_map(|name| which(name).ok()));
    };
    // A bare name may also be that of a file in the current folder.
    let found = which(&named).or_else(|_| which(Path::new(".").join(&named)));
    let missing = || format!("{VARIABLE} is `{}`: no such program", named.display());
    found.ok().with_context(missing).map(Some)
}

pub struct Tools {
    pub browser: PathBuf,
    /// The `node_modules` folder that has Playwright.
    pub modules: PathBuf,
    pub mdbook: PathBuf,
}

/// Checks the book in `built`, and then that the checks find the faults of a broken book.
pub fn check(repo: &Repo, tools: &Tools, built: &Path) -> Result<()> {
    let node = |script: &str| {
        let mut node = Command::new("node");
        node.arg(repo.path(SCRIPTS).join(script))
            .env(VARIABLE, &tools.browser)
            .env("NODE_PATH", &tools.modules)
            .env("MDBOOK", &tools.mdbook);
        node
    };
    let status = (node("main.js").arg(built).status()).context("cannot start `node`")?;
    ensure!(status.success(), "the book has faults in a browser");
    process::run(&mut node("broken.test.js"))
}

//! Building the book, for `test-all`, `site` and `dist`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{ensure, Result};
use book_repo::Repo;

/// Has the program `mdbook` build the book, and says where that is.
pub fn build(repo: &Repo, mdbook: &Path) -> Result<PathBuf> {
    let folder = repo.path("target/book");
    build_into(repo, mdbook, &folder).map(|()| folder)
}

/// mdBook empties `folder` first. It exits 0 after most errors, so its log is read too.
pub fn build_into(repo: &Repo, mdbook: &Path, folder: &Path) -> Result<()> {
    let mut mdbook = Command::new(mdbook);
    mdbook.args(["build", "--dest-dir"]).arg(folder);
    mdbook.current_dir(repo.root());
    let output = mdbook.env("MDBOOK_LOG", "warn").output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success() && log.trim().is_empty(),
        "mdBook found fault with the book\n{log}"
    );
    Ok(())
}

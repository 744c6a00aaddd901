//! Part of the `site` step: replays the recordings behind the chapters' listings, under Node.js.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use book_repo::{process, Repo};

use crate::{playground, setup};

pub fn check(repo: &Repo, site: &Path) -> Result<()> {
    let tests = repo.path(playground::FOLDER).join("tests/listings.test.js");
    process::run(
        (Command::new("node").arg(tests))
            .env("PLAYGROUND_WASM", super::playground::build(repo)?)
            .env("PLAYGROUND_CLANG", setup::wasm_clang(repo)?)
            .env("PLAYGROUND_LISTINGS", site.join("playground/listings")),
    )
}

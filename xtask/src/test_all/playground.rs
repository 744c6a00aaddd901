//! The `wasm` and `playground` steps: builds what a page runs, and tries it under Node.js.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use book_checker::{catalogue, in_a_page};
use book_repo::{files, process, Repo};

use super::steps::Skipped;
use crate::{playground, setup};

pub fn build(repo: &Repo) -> Result<PathBuf> {
    let rustc = playground::rustc(repo).context(Skipped("no Rust for WebAssembly"))?;
    playground::build(repo, &rustc)
}

pub fn check(repo: &Repo) -> Result<()> {
    let clang = setup::wasm_clang(repo).context(Skipped("no clang for WebAssembly"))?;
    setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    let module = build(repo)?;
    let node = |script: &str| {
        let mut node = Command::new("node");
        node.arg(repo.path(playground::FOLDER).join("tests").join(script))
            .env("PLAYGROUND_WASM", &module)
            .env("PLAYGROUND_CLANG", &clang);
        node
    };
    process::run(&mut node("interface.test.js"))?;

    in_a_page::verify(repo, &catalogue::all(repo)?, |submissions| {
        let folder = tempfile::tempdir()?;
        let list = folder.path().join("answers.json");
        files::write(&list, serde_json::to_string(submissions)?)?;
        let judged = process::read(node("judge-answers.js").arg(list))?;
        Ok(serde_json::from_str(&judged)?)
    })
}

//! Builds `book-playground`: the emulator and the exercises' checks, as WebAssembly.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use book_repo::Repo;

use crate::test_all::toolchain::{self, WASM};

/// Its Rust, and the scripts that a page loads beside it.
pub const FOLDER: &str = "book/playground";

/// A `rustc` that can build it, which is fetched if need be.
pub fn rustc(repo: &Repo) -> Result<PathBuf> {
    toolchain::rustc(repo, &[WASM])
}

/// Builds it with that `rustc`, and says where its `.wasm` file is.
pub fn build(repo: &Repo, rustc: &Path) -> Result<PathBuf> {
    let built = book_repo::build(
        repo.cargo(["build", "-p", "book-playground", "--target", WASM])
            .args(["--profile", "playground", "--target-dir", "target/wasm"])
            .env("RUSTC", rustc),
    )?;
    let module = (built.into_iter()).rfind(|artifact| artifact.name == "book_playground");
    Ok(module.context("cargo built no book_playground")?.path)
}

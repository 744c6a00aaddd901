//! Steps of `test-all` that build for other systems, and run there as far as Linux can.

pub mod arm;
pub mod toolchain;
pub mod windows;

use anyhow::{Context, Result};
use book_repo::{process, Repo};

use super::steps::{fetch, Skipped};
use toolchain::{ARM, MAC, WINDOWS};

/// Cargo's settings for a short run, and the few sources that wine and qemu need.
const FILES: &str = "xtask/systems";
/// What a short run tests, beside the tour: the emulator, against a GPU's answers. With the
/// chapters named, cargo chooses the features that it did for the tour, and builds little again.
const TESTS: [&str; 5] = [
    "test",
    "-pchapter-*",
    "-pdeviceemu",
    "--test=conformance",
    NO_DOWNLOADS,
];
/// Leaves out chapter 15's real models. Their downloads need a C compiler for the target.
pub const NO_DOWNLOADS: &str = "--no-default-features";
const TOUR: [&str; 3] = ["xtask", "test-all", "tour"];

/// Every program, example and test compiles for each system, with no warning. Nothing is linked.
pub fn type_check(repo: &Repo) -> Result<()> {
    let targets = [WINDOWS, ARM, MAC];
    let rustc = toolchain::rustc(repo, &targets).context(Skipped("no Rust for other systems"))?;
    fetch(repo)?;
    process::run(
        repo.cargo(["check", "--workspace", "--all-targets", "--keep-going"])
            .arg(NO_DOWNLOADS)
            .args(targets.into_iter().flat_map(|target| ["--target", target]))
            .args(["--target-dir", "target/type-check"])
            .env("RUSTC", rustc)
            .env("RUSTFLAGS", "-Dwarnings")
            .env("CARGO_INCREMENTAL", "0"),
    )
}

/// Wine and qemu are set up as Debian has them, on this one kind of machine.
fn needs_x86_linux() -> Result<()> {
    let is_it = cfg!(all(target_os = "linux", target_arch = "x86_64"));
    (is_it.then_some(())).context(Skipped("it runs on x86-64 Linux"))
}

//! Rust for other systems, and other tools that come from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use book_compiler::fetch;
use book_repo::{process, Repo};

use crate::setup;

pub const WASM: &str = "wasm32-unknown-unknown";
pub const WINDOWS: &str = "x86_64-pc-windows-msvc";
pub const ARM: &str = "aarch64-unknown-linux-gnu";
pub const MAC: &str = "aarch64-apple-darwin";
/// For a machine whose rustup cannot add a target.
const CONDA_RUST: &str = "1.94.0";

/// A `rustc` that can build for `targets`: the usual one if rustup can give it those, or else
/// conda-forge's.
pub fn rustc(repo: &Repo, targets: &[&str]) -> Result<PathBuf> {
    let has_target = |target: &&str| {
        let mut rustc = Command::new("rustc");
        let folder = process::read(rustc.args(["--print", "target-libdir", "--target", target]));
        folder.is_ok_and(|folder| Path::new(folder.trim()).is_dir())
    };
    let name = format!("rust-{CONDA_RUST}");
    let add = || process::run(Command::new("rustup").args(["target", "add"]).args(targets));
    if targets.iter().all(has_target) || !repo.tools().join(&name).exists() && add().is_ok() {
        return Ok("rustc".into());
    }
    let host = process::read(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let (mut packages, mut parts) = (vec![format!("rust={CONDA_RUST}")], vec!["bin/rustc".into()]);
    for target in [host.trim(), WASM, WINDOWS, ARM, MAC] {
        packages.push(format!("rust-std-{target}={CONDA_RUST}"));
        parts.push(format!("lib/rustlib/{target}/lib"));
    }
    packages.push("--no-deps".into());
    Ok(from_conda_forge(repo, &name, &packages, &parts)?.join("bin/rustc"))
}

/// The folder `name` in `.tools/`. Unless it has all these `parts`, micromamba makes it with `args`.
pub fn from_conda_forge(
    repo: &Repo,
    name: &str,
    args: &[impl AsRef<std::ffi::OsStr>],
    parts: &[impl AsRef<str>],
) -> Result<PathBuf> {
    let verify = |folder: &Path| {
        let mut parts = parts.iter().map(AsRef::as_ref);
        match parts.find(|part| !folder.join(part).exists()) {
            Some(part) => Err(format!("{part} is missing").into()),
            None => Ok(()),
        }
    };
    Ok(fetch::provide(&repo.tools(), name, &verify, &|staging| {
        eprintln!("fetching {name} from conda-forge, with micromamba");
        staging.run(setup::conda_forge(&staging.tool()).args(args))
    })?)
}

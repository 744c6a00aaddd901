//! The emulator as a library that programs take for CUDA's driver and runtime.

use anyhow::{Context, Result};
use deviceemu_commands::Toolkit;

use crate::cargo::build;
use crate::repo::Repo;

/// Builds the emulator as a library, and gives a toolkit that has it under NVIDIA's names.
pub fn toolkit(repo: &Repo) -> Result<Toolkit> {
    let built = build(&mut repo.cargo(["build", "--quiet", "-p", "deviceemu-runtime"]))?;
    let library = built
        .iter()
        .rfind(|built| built.name == "deviceemu_runtime");
    Toolkit::new(
        &library.context("cargo built no emulator")?.path,
        &repo.tools(),
    )
}

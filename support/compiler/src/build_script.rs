//! What a build script needs. Its messages go to cargo, on standard output.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use crate::clang::Clang;
use crate::error::Result;
use crate::source::Source;

/// Leaves the PTX of `source` at `built`, a path in `OUT_DIR`.
///
/// It is taken from `committed` if that is current, and then no compiler is needed. Otherwise NVRTC
/// makes it, once for each edit, or clang does if that is chosen. Stale PTX is never used.
pub fn provide_ptx(source: &Source, committed: &Path, built: &Path, tools: &Path) -> Result<()> {
    println!("cargo::rerun-if-env-changed={}", Clang::VARIABLE);
    let earlier = source.current_ptx(built);
    let reusable = || earlier.clone().filter(|_| !Clang::is_chosen());
    let ptx = match source.current_ptx(committed).or_else(reusable) {
        Some(current) => current,
        None => compile(source, tools)?,
    };
    if earlier.as_ref() != Some(&ptx) {
        fs::write(built, ptx)
            .map_err(|error| format!("cannot write {}: {error}", built.display()))?;
    }
    Ok(())
}

/// Fails the build, with a message that may have several lines.
pub fn fail(error: impl Display) {
    for line in error.to_string().lines() {
        println!("cargo::error={line}");
    }
}

fn compile(source: &Source, tools: &Path) -> Result<String> {
    let compiled = (source.compile_with_either(tools))
        .map_err(|cause| format!("{} is new or edited, and {cause}", source.name))??;
    for line in compiled.warnings.lines() {
        println!("cargo::warning={line}");
    }
    Ok(compiled.ptx)
}

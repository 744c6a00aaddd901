//! Makes a constant of each `src/*.cu`: its committed PTX, or new PTX if the source was edited.

mod compiler;

use compiler::{Nvrtc, Result, Source};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src");
    if let Err(error) = generate() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}

fn generate() -> Result<()> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").ok_or("run me with cargo")?);
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("run me with cargo")?);
    let mut constants = String::new();
    for path in compiler::sources_in(&package.join("src"))? {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("kernels/src/{stem}.cu");
        let constant = constant_name(&stem).ok_or_else(|| {
            format!("{name}: start the name with a letter, and use only a-z, 0-9 and _")
        })?;
        let source = Source::read(&path, &name)?;
        let built = out.join(format!("{stem}.ptx"));
        let ptx = match source.current_ptx(&path.with_extension("ptx")) {
            Some(committed) => committed,
            None if source.current_ptx(&built).is_some() => fs::read_to_string(&built)?,
            None => compile(&source, package.parent().unwrap_or(&package))?,
        };
        if fs::read_to_string(&built).ok().as_ref() != Some(&ptx) {
            fs::write(&built, ptx)?;
        }
        constants += &format!(
            "/// The PTX of `{name}`.\npub const {constant}: &str = include_str!(\"{stem}.ptx\");\n"
        );
    }
    Ok(fs::write(out.join("kernels.rs"), constants)?)
}

fn compile(source: &Source, repository: &Path) -> Result<String> {
    let nvrtc = Nvrtc::load(repository)
        .map_err(|cause| format!("{} is new or edited, and {cause}", source.name))?;
    let compiled = source.compile(&nvrtc)?;
    for line in compiled.warnings.lines() {
        println!("cargo::warning={line}");
    }
    Ok(compiled.ptx)
}

fn constant_name(stem: &str) -> Option<String> {
    let allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-');
    (stem.starts_with(|c: char| c.is_ascii_lowercase()) && stem.chars().all(allowed))
        .then(|| stem.to_ascii_uppercase().replace('-', "_"))
}

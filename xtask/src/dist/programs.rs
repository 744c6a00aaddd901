//! Builds dist's programs. Each would hold its own copy of the emulator and of the standard
//! library, so they are built with book-lab, and all below it, as one shared library.

use std::collections::BTreeSet;
use std::env::consts::{DLL_EXTENSION, DLL_PREFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use book_outputs::Program;
use book_repo::{files, process, Repo};

/// Has the loader look beside a program, and from an example's folder too.
const RUN_PATH: &str = "-Clink-arg=-Wl,-rpath,$ORIGIN:$ORIGIN/../..";

/// Puts `programs`, their packages' test programs and the libraries into `bin`. A test looks for
/// its chapter's binary beside itself.
pub fn pack(repo: &Repo, programs: &BTreeSet<Program>, bin: &Path) -> Result<()> {
    // All in one build: two builds could unify features differently, and need two libraries.
    let mut build = repo.cargo(["build", "--release", "--locked", "--bins", "--test", "*"]);
    // Chapter 15's real models are too large to pack, so the libraries that read them stay out.
    build.arg("--no-default-features");
    for program in programs {
        build.args(["-p", program.package]);
        build.args(program.example.iter().flat_map(|name| ["--example", name]));
    }
    let folder = repo.path("target/dist");
    build.env("CARGO_TARGET_DIR", folder.join("target"));
    let shared = cfg!(target_os = "linux");
    if shared {
        let workspace = folder.join("workspace");
        mirror_workspace(repo, &workspace).context("cannot mirror the workspace")?;
        build
            .current_dir(workspace)
            .env("CARGO_ENCODED_RUSTFLAGS", RUN_PATH);
        let std = standard_library(repo)?;
        copy_library(&std, bin)?;
    }
    for artifact in book_repo::build(&mut build)? {
        let package = format!("chapter-{}", files::name(&artifact.package));
        let is_it = |program: &&Program| match program.example {
            Some(example) => example == artifact.name && program.package == package,
            None => artifact.is_program && program.package == artifact.name,
        };
        if artifact.is_test {
            files::copy(
                &artifact.path,
                &bin.join(format!("test.{package}.{}", artifact.name)),
            )?;
        } else if let Some(program) = programs.iter().find(is_it) {
            files::copy(&artifact.path, &program.place(bin))?;
        } else if shared && artifact.name == "book_lab" {
            copy_library(&artifact.path, bin)?;
        }
    }
    Ok(())
}

/// Cargo has no flag for a dependency's crate type. This is the workspace again, made of links,
/// but for book-lab's manifest.
fn mirror_workspace(repo: &Repo, mirror: &Path) -> Result<()> {
    const MANIFEST: &str = "support/lab/Cargo.toml";
    if mirror.exists() {
        fs::remove_dir_all(mirror)?;
    }
    for folder in ["", "support", "support/lab"] {
        fs::create_dir_all(mirror.join(folder))?;
        for entry in fs::read_dir(repo.path(folder))? {
            let path = Path::new(folder).join(entry?.file_name());
            if !Path::new(MANIFEST).starts_with(&path) && path != Path::new("target") {
                #[cfg(unix)]
                std::os::unix::fs::symlink(repo.path(&path), mirror.join(&path))?;
            }
        }
    }
    let mut manifest = fs::read_to_string(repo.path(MANIFEST))?;
    if !manifest.contains("\n[lib]\n") {
        manifest += "\n[lib]\n";
    }
    let manifest = manifest.replace("\n[lib]\n", "\n[lib]\ncrate-type = [\"dylib\"]\n");
    files::write(&mirror.join(MANIFEST), manifest)
}

fn standard_library(repo: &Repo) -> Result<PathBuf> {
    let mut rustc = process::rustc();
    let folder = process::read(
        rustc
            .args(["--print", "target-libdir"])
            .current_dir(repo.root()),
    )?;
    let is_std = |path: &PathBuf| {
        files::name(path).starts_with(&format!("{DLL_PREFIX}std-"))
            && files::has_extension(path, DLL_EXTENSION)
    };
    let found = files::entries(Path::new(folder.trim()))?
        .into_iter()
        .find(is_std);
    found.context("this toolchain has no shared standard library")
}

/// Copies a Rust library without the parts that only the compiler and debuggers read.
fn copy_library(library: &Path, bin: &Path) -> Result<()> {
    fs::create_dir_all(bin)?;
    let mut strip = Command::new("strip");
    strip.args(["--remove-section=.rustc", "-o"]);
    process::run(strip.arg(bin.join(files::name(library))).arg(library))
}

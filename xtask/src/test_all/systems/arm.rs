//! The `arm` step: builds for Arm Linux, and runs under qemu.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use book_repo::{files, process, Repo};

use super::toolchain::{self, ARM};
use super::{FILES, TESTS, TOUR};
use crate::test_all::steps::Skipped;

const QEMU: &str = "qemu-aarch64";
const GCC: &str = "aarch64-linux-gnu-gcc";
/// Where Debian keeps Arm's C library.
const LIBRARIES: &str = "/usr/aarch64-linux-gnu";

pub fn check(repo: &Repo) -> Result<()> {
    super::needs_x86_linux()?;
    for tool in [QEMU, GCC] {
        process::version(&mut Command::new(tool)).context(Skipped(
            "install qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross",
        ))?;
    }
    let rustc = toolchain::rustc(repo, &[ARM]).context(Skipped("no Rust for Arm"))?;
    let folder = repo.path("target/arm");
    write_tools(repo, &rustc, &folder)?;

    let cargo = |args: &[&str]| {
        // The tour runs cargo too, so the settings go in variables.
        let mut cargo = Command::new(folder.join("cargo"));
        process::forget_this_package(&mut cargo);
        cargo.args(args).current_dir(repo.root());
        cargo.env("CARGO_TARGET_DIR", &folder);
        cargo.env("RUSTC", folder.join("rustc"));
        let target = format!("CARGO_TARGET_{}", ARM.to_uppercase().replace('-', "_"));
        cargo.env(format!("{target}_LINKER"), folder.join("linker"));
        cargo.env(format!("{target}_RUNNER"), folder.join("runner"));
        cargo.envs([
            // So that a tour that is skipped does not pass.
            ("CI", "true"),
            ("CARGO_BUILD_TARGET", ARM),
            ("CARGO_INCREMENTAL", "0"),
            ("QEMU_LD_PREFIX", LIBRARIES),
            ("PIP_PLATFORM", "manylinux2014_aarch64"),
        ]);
        process::run(&mut cargo)
    };
    cargo(&TOUR)?;
    // Single instructions are what depends on the processor. The rest takes minutes here.
    cargo(&[&TESTS[..], &["instructions::"]].concat())
}

/// Writes the four programs that a build for Arm starts, each a line or two around the real one.
fn write_tools(repo: &Repo, rustc: &Path, folder: &Path) -> Result<()> {
    let quoted = |path: &Path| format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"));
    let [spawn, ours, linker] = ["spawn.o", "cargo", "linker"].map(|name| folder.join(name));
    fs::create_dir_all(folder)?;
    process::run(
        (Command::new(GCC).args(["-c", "-fPIC", "-Wall", "-Werror", "-o"]))
            .args([&spawn, &repo.path(FILES).join("spawn.c")]),
    )?;
    let cargo = quoted(repo.cargo([]).get_program().as_ref());
    let settings = quoted(&repo.path(FILES).join("config.toml"));
    let macros = folder.join("debug/deps");
    let [spawn, ours, linker, rustc, macros] =
        [&*spawn, &ours, &linker, rustc, &macros].map(quoted);
    // The checker takes rustc to build for the system that the checker runs on.
    let for_arm = format!("--target {ARM} -Clinker={linker} -Ldependency={macros}");
    let choose = format!("case \"$*\" in *checker_main.rs*) set -- \"$@\" {for_arm};; esac");
    let link = format!("exec {GCC} -Wl,--wrap=posix_spawnp,--wrap=execvp {spawn} \"$@\"");
    for (name, body) in [
        ("cargo", format!("exec {cargo} --config {settings} \"$@\"")),
        ("runner", format!("CARGO={ours} exec {QEMU} \"$@\"")),
        ("linker", link),
        ("rustc", format!("{choose}\nexec {rustc} \"$@\"")),
    ] {
        let (path, script) = (folder.join(name), format!("#!/bin/sh\n{body}\n"));
        if !fs::read_to_string(&path).is_ok_and(|old| old == script) {
            files::write(&path, script)?;
        }
        process::run(Command::new("chmod").arg("+x").arg(path))?;
    }
    Ok(())
}

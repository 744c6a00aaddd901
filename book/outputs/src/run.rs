//! Runs a page's command on the emulator, in a folder of its own.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use book_compiler::fetch;
use book_repo::{driver, files, Mode, Repo};

use crate::manifest::Run;
use crate::mask;

/// The script that takes cargo's place in a page's command, and starts a program that is built.
pub const CARGO_STAND_IN: &str = "xtask/scripts/cargo";

/// Stores what the command prints and draws in `outputs`. Its programs are kept in `bin`.
pub fn store(repo: &Repo, run: &Run, outputs: &Path, bin: &Path, mode: Mode) -> Result<()> {
    if run.needs_nvcc() && !deviceemu_commands::run::has_host_compiler() {
        println!("left `{}` as it is, since it needs Linux and g++", run.name);
        return Ok(());
    }
    build_programs(repo, run, bin)?;
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().canonicalize()?;
    run.copy_inputs(repo, &folder)?;
    // With the kernels' source at hand, a finding reads as it does for a reader.
    let kernels = Path::new("kernels/src");
    if repo.path(kernels).exists() {
        files::copy(&repo.path(kernels), &folder.join(kernels))?;
    }

    let result = (shell(repo, run, &folder, bin)?.output()).context("cannot start `sh`")?;
    let output = String::from_utf8_lossy(&result.stdout).replace(&*folder.to_string_lossy(), ".");
    // The shell tells of a crash, and each shell in its own way.
    let lines = output.split_inclusive('\n');
    let output: String = (lines.filter(|line| !line.contains("Segmentation fault"))).collect();
    run.check_exit(result.status.success(), &output)?;

    store_text(repo, run, &output, &outputs.join(run.text_file()), mode)?;
    for file in &run.files {
        let contents =
            fs::read(folder.join(file)).with_context(|| format!("it wrote no {file}"))?;
        repo.store(&outputs.join(file), contents, mode)?;
    }
    Ok(())
}

pub fn build_programs(repo: &Repo, run: &Run, bin: &Path) -> Result<()> {
    for program in run.programs() {
        if !program.place(bin).exists() {
            let built = repo.build_one(program.package, program.example)?;
            files::copy(&built, &program.place(bin))?;
        }
    }
    Ok(())
}

/// The `sh` that runs the command in `folder`, with its errors among its output.
pub fn shell(repo: &Repo, run: &Run, folder: &Path, bin: &Path) -> Result<Command> {
    let mut sh = Command::new("sh");
    let mut path = vec![repo.path(CARGO_STAND_IN).with_file_name("")];
    if run.needs_nvcc() {
        // Another release words its errors differently.
        path.push(fetch::nvcc(&repo.tools())?.with_file_name(""));
    }
    if run.needs_nvcc() || run.command.contains("cargo xtask exercise") {
        // It needs cargo, and so our environment. It must not see the answers of whoever runs it.
        sh.env("BOOK_XTASK", repo.build_one("xtask", None)?);
        sh.env("BOOK_WORK", folder.join("book/exercises/work"));
    } else {
        sh.env_clear();
    }
    if needs_driver(run) {
        sh.env(
            deviceemu_commands::LOADER_PATH,
            driver::toolkit(repo)?.libraries(),
        );
    }
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(path.into_iter().chain(env::split_paths(&inherited)))?;
    sh.args(["-c", &format!("exec 2>&1\n{}", run.command)])
        .current_dir(folder)
        .env("PATH", path)
        .env("BOOK_BIN", bin)
        .env("BOOK_DEVICE", "emu")
        // On more, a finding names whichever threads happened to meet first.
        .env("DEVICEEMU_CORES", "1")
        .stdin(Stdio::null());
    Ok(sh)
}

/// Only a chapter takes `--device emu`. Anything else that cargo starts finds the emulator as its
/// driver.
fn needs_driver(run: &Run) -> bool {
    let programs = run.programs();
    let only_chapters = !programs.is_empty() && programs.iter().all(|p| p.example.is_none());
    !only_chapters && run.command.contains("cargo ")
}

/// Stores the command and its output, unless what is stored differs only where it may.
fn store_text(repo: &Repo, run: &Run, output: &str, path: &Path, mode: Mode) -> Result<()> {
    let text = format!("$ {}\n{}", run.command, mask::times(output));
    if fs::read_to_string(path).is_ok_and(|stored| mask::same(&stored, &text, &run.varies)) {
        return Ok(());
    }
    repo.store(path, &text, mode).with_context(|| match mode {
        Mode::Check => format!("it now prints\n{text}"),
        Mode::Write => "cannot store it".to_owned(),
    })
}

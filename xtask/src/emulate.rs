//! `cargo xtask emulate -- CMD…`: runs any program with the emulator as its CUDA driver.

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{bail, Context, Result};
use book_compiler::nvrtc;
use book_repo::driver::{self, LOADER_PATH};
use book_repo::{process, Repo};
use clap::{value_parser, ArgMatches};

use crate::{cli, setup};

pub fn command() -> clap::Command {
    let words = cli::words("CMD")
        .help("The program and its arguments")
        .value_parser(value_parser!(OsString))
        .trailing_var_arg(true);
    clap::Command::new("emulate")
        .about("Run any program with the emulator as its CUDA driver")
        .override_usage("cargo xtask emulate -- CMD...")
        .arg(words)
}

pub fn run(repo: &Repo, args: &ArgMatches) -> Result<ExitCode> {
    let words: Vec<OsString> = cli::words_of(args);
    let Some((program, args)) = words.split_first() else {
        bail!("name a command: cargo xtask emulate -- CMD...");
    };
    let driver = driver::folder(repo)?;
    // Many programs bring their own PTX, so they need not wait for a network that is down.
    let nvrtc = setup::nvrtc(repo)
        .map(|_| nvrtc::library_folder(&repo.tools()))
        .inspect_err(|error| eprintln!("warning: going on without NVRTC: {error:#}"));

    let inherited = env::var_os(LOADER_PATH).filter(|paths| !paths.is_empty());
    let paths = [driver]
        .into_iter()
        .chain(nvrtc)
        .chain(inherited.iter().flat_map(env::split_paths));
    let mut command = Command::new(program);
    command.args(args).env(LOADER_PATH, env::join_paths(paths)?);
    process::forget_this_package(&mut command);
    hand_over(command).with_context(|| format!("cannot start `{}`", program.display()))
}

/// The command replaces this process, so that its exit code and its signals are the caller's.
#[cfg(unix)]
fn hand_over(mut command: Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn hand_over(mut command: Command) -> std::io::Result<ExitCode> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}

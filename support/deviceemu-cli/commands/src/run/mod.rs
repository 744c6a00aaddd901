//! `run FILE.cu…`: builds a program with nvcc, and runs it on the emulator.

mod build;
mod request;
mod stamp;

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{ensure, Result};
use clap::{value_parser, Arg, ArgAction};

use crate::process::hand_over;
use crate::toolkit::{prepend, Toolkit, LOADER_PATH};
use request::Request;

const NEEDS_LINUX: &str = if cfg!(windows) {
    "`run` needs Linux: install WSL 2 (`wsl --install`), and use it there"
} else {
    "`run` needs Linux, since NVIDIA makes no nvcc for this system: use the book's dev container"
};

/// Its help. [`run`] reads the words itself, since nearly all of them are nvcc's.
pub fn command() -> clap::Command {
    let words = Arg::new("words")
        .value_name("FILE.cu... [NVCC FLAGS] [--profile] [-- ARGS]")
        .help("The sources and nvcc's flags; --profile for each line's counts; then the program's arguments")
        .value_parser(value_parser!(OsString))
        .action(ArgAction::Set)
        .num_args(0..)
        .allow_hyphen_values(true)
        .trailing_var_arg(true);
    clap::Command::new("run")
        .about("Compile a CUDA C++ program, and run it on the emulator with checks on")
        .arg(words)
}

/// Whether this machine has what [`run`] cannot fetch.
pub fn has_host_compiler() -> bool {
    cfg!(target_os = "linux") && which::which("g++").is_ok()
}

/// Runs it, with the `words` that follow `run`. `toolkit` is called once those are known to be right.
pub fn run(words: &[OsString], toolkit: &dyn Fn() -> Result<Toolkit>) -> Result<ExitCode> {
    ensure!(cfg!(target_os = "linux"), NEEDS_LINUX);
    let request = Request::read(words)?;
    let toolkit = toolkit()?;
    let program = build::program(&request, &toolkit)?;
    let mut command = Command::new(&program);
    // As if it had been built here: programs print this name, and look for their files beside it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::arg0(
        &mut command,
        std::path::Path::new(".").join(program.file_name().unwrap_or_default()),
    );
    command.args(&request.arguments).env("DEVICEEMU_RUN", "1");
    if request.profile {
        command.env("DEVICEEMU_PROFILE", "1");
    }
    prepend(&mut command, LOADER_PATH, &[toolkit.libraries()])?;
    hand_over(command)
}

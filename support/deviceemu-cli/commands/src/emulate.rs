//! `emulate -- CMD…`: runs any command with the emulator as its driver, its runtime and its toolkit.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{bail, Result};
use book_compiler::{fetch, nvrtc};
use clap::{value_parser, Arg, ArgAction, ArgMatches};

use crate::nvcc::Nvcc;
use crate::process::hand_over;
use crate::toolkit::{prepend, Toolkit, LOADER_PATH};

/// These may look for CUDA's headers before they call nvcc, so it is fetched before they start.
const BUILD_TOOLS: [&str; 4] = ["make", "gmake", "cmake", "ninja"];

/// Its arguments.
pub fn command() -> clap::Command {
    let words = Arg::new("words")
        .value_name("CMD")
        .help("The program and its arguments")
        .value_parser(value_parser!(OsString))
        .action(ArgAction::Append)
        .trailing_var_arg(true);
    clap::Command::new("emulate")
        .about("Run any program, or any build, with the emulator in place of CUDA")
        .arg(words)
}

/// Runs it. `toolkit` is called once the arguments are known to be right.
pub fn run(args: &ArgMatches, toolkit: &dyn Fn() -> Result<Toolkit>) -> Result<ExitCode> {
    let mut words = args.get_many::<OsString>("words").into_iter().flatten();
    let Some(program) = words.next() else {
        bail!("name a command: emulate -- CMD...");
    };
    let toolkit = toolkit()?;
    // Many programs bring their own PTX, so they need not wait for a network that is down.
    let mut libraries = vec![toolkit.libraries()];
    match fetch::nvrtc(&toolkit.tools) {
        Ok(_) => libraries.push(nvrtc::library_folder(&toolkit.tools)),
        Err(error) => eprintln!("warning: going on without NVRTC: {error:#}"),
    }

    let mut command = Command::new(program);
    command.args(words);
    prepend(&mut command, LOADER_PATH, &libraries)?;
    if cfg!(target_os = "linux") {
        toolkit.offer_compiler(&mut command)?;
        let name = Path::new(program).file_name().unwrap_or_default();
        let builds = BUILD_TOOLS.iter().any(|tool| name == *tool);
        if let Some(Err(error)) = builds.then(|| Nvcc::find(&toolkit)) {
            eprintln!("warning: going on without nvcc: {error:#}");
        }
    }
    hand_over(command)
}

//! The project's own commands. `cargo xtask help` lists them.

#[path = "../../kernels/compiler/mod.rs"]
mod compiler;
mod kernels;
mod setup;
mod shell;

use anyhow::{bail, Result};
use std::process::ExitCode;

const HELP: &str = "\
Usage: cargo xtask COMMAND

  setup [nvrtc|mdbook|tsc|all]  fetch tools into .tools/ (NVRTC if none is named)
  kernels [--check] [PATH...]   refresh, or compare, the committed PTX";

fn main() -> ExitCode {
    match run() {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<ExitCode> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let Some((command, args)) = args.split_first() else {
        bail!("name a command\n\n{HELP}");
    };
    match command.as_str() {
        "setup" => setup::run(args)?,
        "kernels" => kernels::run(args)?,
        "help" | "--help" | "-h" => println!("{HELP}"),
        _ => bail!("there is no command `{command}`\n\n{HELP}"),
    }
    Ok(ExitCode::SUCCESS)
}

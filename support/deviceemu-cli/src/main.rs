//! The `deviceemu` command: `cargo xtask run`, `emulate` and `new`, for use with no checkout.

use std::env::{self, consts::DLL_SUFFIX};
use std::process::ExitCode;

use anyhow::{ensure, Result};
use book_compiler::fetch;
use clap::Command;
use deviceemu_commands::{emulate, replace, run, Toolkit};

/// The emulator, as a shared library.
const LIBRARY: &[u8] = include_bytes!(env!("DEVICEEMU_LIBRARY"));

fn main() -> ExitCode {
    deviceemu_commands::main(start)
}

fn start() -> Result<ExitCode> {
    let matches = Command::new("deviceemu")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands([run::command(), emulate::command(), deviceemu_new::command()])
        .subcommand_required(true)
        .arg_required_else_help(true)
        .get_matches();
    match matches.subcommand() {
        Some(("run", _)) => run::run(&Vec::from_iter(env::args_os().skip(2)), &toolkit),
        Some(("emulate", args)) => emulate::run(args, &toolkit),
        Some(("new", args)) => deviceemu_new::run(args, None).map(|()| ExitCode::SUCCESS),
        _ => unreachable!("clap accepts only the commands that it was given"),
    }
}

/// Its place never changes, so a program that an older release built runs on this one's emulator.
fn toolkit() -> Result<Toolkit> {
    ensure!(
        !LIBRARY.is_empty(),
        "this `deviceemu` was built on another kind of machine: install it with cargo on this one"
    );
    let cache = fetch::cache()?;
    let library = cache.join(format!("emulator{DLL_SUFFIX}"));
    replace(&library, LIBRARY)?;
    Toolkit::new(&library, &cache)
}

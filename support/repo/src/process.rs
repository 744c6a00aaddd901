//! Running other programs.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{ensure, Context, Result};

pub use deviceemu_commands::forget_this_package;

/// Runs a command in view, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "`{}` failed ({status})", line(command));
    Ok(())
}

/// Runs a command with its errors in view, and returns what it printed.
pub fn read(command: &mut Command) -> Result<String> {
    let output =
        (command.stderr(Stdio::inherit()).output()).with_context(|| cannot_start(command))?;
    let status = output.status;
    ensure!(status.success(), "`{}` failed ({status})", line(command));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// What a command prints for `--version`, if it is installed and works.
pub fn version(command: &mut Command) -> Option<String> {
    let output = command.arg("--version").output().ok()?;
    (output.status.success()).then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", command.get_program().to_string_lossy())
}

fn line(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name();
    let words = program.into_iter().chain(command.get_args());
    (words.map(|word| word.to_string_lossy()).collect::<Vec<_>>()).join(" ")
}

/// The rustc that cargo uses, if it is started in the same folder: rustup goes by the folder.
pub fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
}

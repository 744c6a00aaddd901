//! Starting and ending: this program, and the reader's.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

/// The `main` of a program that has these commands. A toolkit's `nvcc` starts that program too.
pub fn main(start: fn() -> Result<ExitCode>) -> ExitCode {
    let ended = crate::nvcc::stand_in().unwrap_or_else(start);
    match (ended, crate::terminal::failure()) {
        (Ok(code), None) => return code,
        (Ok(_), Some(error)) => eprintln!("error: cannot write the output: {error}"),
        (Err(error), _) => eprintln!("error: {error:#}"),
    }
    ExitCode::FAILURE
}

/// Takes out the variables by which `cargo run` describes xtask, which would mislead a child.
pub fn forget_this_package(command: &mut Command) {
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
}

/// The command replaces this process, so that its exit code and its signals are the caller's.
pub fn hand_over(mut command: Command) -> Result<ExitCode> {
    forget_this_package(&mut command);
    #[cfg(unix)]
    let failure = Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    let failure = (command.status()).map(|status| std::process::exit(status.code().unwrap_or(1)));
    failure.with_context(|| format!("cannot start `{}`", command.get_program().display()))
}

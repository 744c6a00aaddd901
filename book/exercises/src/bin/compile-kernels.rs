//! `compile-kernels TOOLS FILE.cu FILE.ptx` runs NVRTC or clang for `book-checker`, and prints its messages.
//!
//! It is a process of its own because an answer can crash the compiler, or keep it busy for ever.

use std::process::ExitCode;
use std::{env, fs};

use anyhow::{bail, Result};
use book_compiler::Source;

fn compile() -> Result<()> {
    let [_, tools, name, ptx] = &Vec::from_iter(env::args_os())[..] else {
        bail!("start the checker with `cargo xtask exercise`");
    };
    let source = Source::read(name.as_ref(), &name.to_string_lossy())?;
    let compiled = source.compile_with_either(tools.as_ref())??;
    println!("{}", compiled.warnings);
    Ok(fs::write(ptx, compiled.ptx)?)
}

fn main() -> ExitCode {
    let compiled = compile().inspect_err(|error| println!("{error}"));
    ExitCode::from(u8::from(compiled.is_err()))
}

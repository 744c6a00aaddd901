//! Translates clang's LLVM IR into PTX, for a clang that has no NVPTX back end of its own.
//!
//! Run `clang -cc1` with [`CLANG_ARGS`] and [`PRELUDE`] on a `.cu` file, and give the text that it
//! writes to [`translate`]. There are three steps:
//!
//! 1. `read` parses the text into the data of `ir`.
//! 2. `passes` do what NVIDIA's compiler would, where a profile or a result shows it: they fuse
//!    multiplications into additions, merge accesses into vectors, and find each pointer's space.
//! 3. `write` gives each value a register, and each instruction its PTX.
//!
//! Whatever is not understood is an [`Error`], at its line of the CUDA source. The PTX is for the
//! emulator: its functions pass arguments in their own way, so it links with no other compiler's.
//! This crate does no I/O, and builds for WebAssembly.

#![warn(missing_docs)]

mod error;
mod ir;
mod passes;
mod read;
mod write;

pub use book_compiler::prelude::{CLANG_ARGS, PRELUDE};
pub use error::{Error, Position};

/// The PTX of a module of LLVM IR, as clang 22 writes it for `nvptx64`.
pub fn translate(ir: &str) -> Result<String, Error> {
    let mut module = read::module(ir)?;
    module.functions.iter_mut().for_each(passes::rewrite);
    write::module(&module)
}

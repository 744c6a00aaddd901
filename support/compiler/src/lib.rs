//! Finds and drives CUDA compilers. None of them needs a GPU.
//!
//! - A [`Source`] is one `.cu` file, and [`Nvrtc`] turns it into PTX that is the same on every
//!   machine. That PTX starts with a hash of its source, so it can be [`committed`] beside it.
//! - A [`build_script`] uses committed PTX while it is current, and compiles only what was edited.
//! - [`Clang`] takes NVRTC's place where there is none, with the [`prelude`] for a toolkit. The
//!   prelude is all of this crate that is of use in WebAssembly.
//! - [`Nvcc`] builds what NVRTC cannot: C++ that has host code too.
//! - `fetch`, behind the feature of that name, downloads them. With it comes `guard`, which clears
//!   up after Ctrl-C.
//!
//! Wherever a function takes `tools`, that is the folder for downloads: the book's is `.tools/`.

#![warn(missing_docs)]

#[cfg(not(target_family = "wasm"))]
pub mod build_script;
#[cfg(not(target_family = "wasm"))]
mod clang;
#[cfg(not(target_family = "wasm"))]
pub mod committed;
mod error;
#[cfg(feature = "fetch")]
pub mod fetch;
#[cfg(feature = "fetch")]
pub mod guard;
mod nvcc;
#[cfg(not(target_family = "wasm"))]
pub mod nvrtc;
pub mod prelude;
#[cfg(not(target_family = "wasm"))]
mod record;
#[cfg(not(target_family = "wasm"))]
mod reproducible;
#[cfg(not(target_family = "wasm"))]
mod source;

#[cfg(not(target_family = "wasm"))]
pub use clang::Clang;
pub use error::{Error, Result};
pub use nvcc::Nvcc;
#[cfg(not(target_family = "wasm"))]
pub use nvrtc::{Compiled, Nvrtc};
#[cfg(not(target_family = "wasm"))]
pub use source::{sources_in, Source};

//! The cases of every exercise.
//!
//! An answer that is only a kernel is tried in a [`Lab`], which needs nothing but the emulator's
//! core. So [`Exercise::try_kernel`] runs both in this package's binary and in a web page. A teacher's
//! exercise has no Rust: it is [`described`].
//!
//! An answer in Rust is linked with this library, into a program of its own. It is tried in a
//! `HostLab`, through cudarc and the emulator's driver. That and the module `terminal` are left out
//! of a build for WebAssembly.

mod catalogue;
pub mod checks;
mod compare;
mod counts;
pub mod described;
mod device;
mod inputs;
mod lab;
mod launch;
mod limits;
mod product;
mod program;
mod refusal;
mod scores;
pub mod sharing;
pub mod verdict;
pub mod workload;

#[cfg(not(target_family = "wasm"))]
mod evidence;
#[cfg(not(target_family = "wasm"))]
mod host;
#[cfg(not(target_family = "wasm"))]
pub mod terminal;

pub use catalogue::{Exercise, EXERCISES};
pub use inputs::Inputs;
pub use lab::Lab;
pub use program::Program;
#[cfg(not(target_family = "wasm"))]
pub use {host::HostLab, terminal::main};

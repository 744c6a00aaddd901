//! CUDA's runtime API.
//!
//! Most of its calls are a driver call by another name. What it adds is a context that appears when
//! it is needed, a last error for each thread, and kernels and variables that are known by their
//! addresses on the host.

// The layers, lowest first. Each imports only those before it.
mod error;

mod driver;
mod fat_binary;

mod registry;

mod context;
mod host;

#[macro_use]
mod entry;

mod calls;

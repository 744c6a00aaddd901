//! The driver's calls. `shim/calls.rs` lists them; each file here holds one family.

mod allocate;
mod capture;
pub mod context;
mod copy;
pub mod device;
mod event;
mod graph;
mod kernel;
mod launch;
mod limit;
mod link;
mod module;
mod pointer;
mod pool;
mod stream;
mod texture;

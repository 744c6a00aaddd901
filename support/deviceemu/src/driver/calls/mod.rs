//! The driver's calls. `shim/calls.rs` lists them; each file here holds one family.

mod allocate;
mod array;
pub mod capture;
pub mod context;
mod copy;
pub mod device;
mod event;
mod executable;
pub mod graph;
mod kernel;
mod launch;
mod limit;
mod link;
mod module;
pub mod node;
mod pointer;
mod pool;
mod stream;
mod tensor_map;
mod texture;

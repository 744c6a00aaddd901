//! The runtime's calls, a family to a file. `missing.rs` has the rest of NVIDIA's header.

mod array;
mod copy;
mod copy_rows;
mod graph;
mod node;
mod texture;
mod device;
mod errors;
mod kernel;
mod launch;
mod memory;
mod missing;
mod properties;
mod register;
mod stream;

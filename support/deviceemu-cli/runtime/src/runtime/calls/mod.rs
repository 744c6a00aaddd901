//! The runtime's calls, a family to a file. `missing.rs` has the rest of NVIDIA's header.

mod array;
mod copy;
mod copy_rows;
mod device;
mod errors;
mod graph;
mod kernel;
mod launch;
mod memory;
mod missing;
mod node;
mod properties;
mod register;
mod stream;
mod texture;

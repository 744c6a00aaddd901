//! What crosses the C boundary: result codes, the caller's pointers, and the structs that they point to.

mod descriptors;
mod jit;
mod launch;
mod pointer;
mod probe;
mod status;

pub use descriptors::*;
pub use jit::JitLogs;
pub use launch::LaunchConfig;
pub use pointer::{HostFunction, In, Out, Pointer, Text};
pub use probe::read_each;
pub use status::{texts, Refusal, Result, Status};

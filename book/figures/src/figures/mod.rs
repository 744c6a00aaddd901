//! The figures of real runs. Each reads a trace or a record, and fails unless that bears out
//! what its page says.

mod add;
pub mod attention;
pub mod banks;
pub mod coalescing;
pub mod divergence;
pub mod doubling;
pub mod indexing;
pub mod look_back;
pub mod matmul;
pub mod roofline;
mod roofline_points;
pub mod splits;
pub mod tensor_cores;
pub mod timeline;
mod timeline_record;
pub mod tree;
mod tree_trace;

//! Runs a launch: a grid of blocks, a block of warps, a warp's 32 lanes at a time under a mask.
//!
//! It tells `check` and `profile` what happens. The only mistakes that it reports itself are those
//! that it cannot carry out: a bad address, a bad call or launch, and a hang.

// The state of a launch, from the smallest part.
mod warp;

mod block;
mod child;
mod worker;

mod step;

// Finding memory, and moving values to and from it.
mod explain;
mod extent;
mod fault;
mod locate;
mod tile;
mod transfer;
mod whole;

// The families of instructions that are more than arithmetic.
mod access;
mod barrier;
mod budget;
mod builtin;
mod call;
mod careful;
mod collective;
mod cooperative;
mod copy;
mod format;
mod heap;
mod launch;
mod matrix;
mod mbarrier;
mod offload;
mod patience;
mod pattern;
mod runtime;
mod sample;

// What runs next: an instruction, a warp, a block.
mod interpret;

mod schedule;

mod grid;

pub use child::{Child, ChildWork, Order, CHILD_STEPS};
pub use grid::{Grid, Options, Outcome};

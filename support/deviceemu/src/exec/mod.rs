//! Runs a launch: a grid of blocks, a block of warps, a warp's 32 lanes at a time under a mask.
//!
//! Nothing here knows the operating system. A [`Grid`] hands out blocks, and its owner decides
//! how many threads call [`Grid::work`].

mod access;
mod barrier;
mod block;
mod builtin;
mod call;
mod collective;
mod compute;
mod describe;
mod format;
mod grid;
mod locate;
mod observe;
mod record;
mod registers;
mod sample;
mod step;
mod warp;
mod whole;
mod wide;

pub use compute::{compute, lane_by_lane, Compute};
pub use grid::{Failure, Grid, Launch, Outcome};
pub use registers::{lanes, Mask, Slot, Width, LANES};

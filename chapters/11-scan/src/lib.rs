//! Chapter 11: the running totals of an array, and a filter and a sort that are built on them.
//!
//! The kernels are in `scan.cu`, `keep.cu` and `sort.cu`, in `kernels/src`.

pub mod by_bits;
pub mod by_bytes;
pub mod keep;
pub mod memory;
pub mod racy;
pub mod reporting;
pub mod scanner;
pub mod sort;
mod sorter;

use book_lab::{random, Variant};
use cudarc::driver::LaunchConfig;

// ANCHOR: reference
/// The plain Rust answer, which every other variant must match exactly.
pub fn reference(values: &[u32]) -> Vec<u32> {
    let mut total = 0u32;
    let mut sums = Vec::with_capacity(values.len());
    for &value in values {
        total = total.wrapping_add(value);
        sums.push(total);
    }
    sums
}
// ANCHOR_END: reference

/// A way to scan on the device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Doubling,
    ThreeLaunches,
    LookBack,
    Tuned,
}

/// The ladder. The first rung has no kernel: it is the reference.
#[rustfmt::skip]
pub const VARIANTS: &[Variant<Option<Method>>] = &[
    Variant::new("cpu", "one loop on one core", None),
    Variant::new("doubling", "one block, which doubles a distance", Some(Method::Doubling)),
    Variant::new("three-launches", "scan the tiles, then their totals", Some(Method::ThreeLaunches)),
    Variant::new("look-back", "one pass, in which blocks talk", Some(Method::LookBack)),
    Variant::new("tuned", "large tiles, and a warp that looks back", Some(Method::Tuned)),
];

/// Threads in a block, unless `--block` says otherwise. The tuned kernels have their own number.
pub const THREADS: u32 = 1024;

/// Random numbers from 1 to 9. None is 0, so a scan that leaves one out is wrong.
pub fn small_values(seed: u64, n: usize) -> Vec<u32> {
    let words = random::words(seed, n).into_iter();
    words.map(|word| 1 + word % 9).collect()
}

// ANCHOR: grid
/// A launch of `blocks` blocks, or of one if that is 0, with `threads` threads in each.
pub fn grid(blocks: usize, threads: u32) -> anyhow::Result<LaunchConfig> {
    Ok(LaunchConfig {
        grid_dim: (blocks.max(1).try_into()?, 1, 1),
        block_dim: (threads, 1, 1),
        shared_mem_bytes: 0,
    })
}
// ANCHOR_END: grid

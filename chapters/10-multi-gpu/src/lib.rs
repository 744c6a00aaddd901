//! Chapter 10: how do several GPUs, or several machines, share one job?
//!
//! The kernel is chapter 9's, in `kernels/src/partial_dot.cu`.

pub mod launcher;
mod lobby;
pub mod nccl;
pub mod rendezvous;
pub mod split;
pub mod variants;
pub mod worker;
pub mod world;

use anyhow::{ensure, Result};
use book_lab::{Time, Variant};

use worker::Worker;

/// The inputs are small whole numbers, so the answer can be worked out in integers.
pub fn reference(a: &[f32], b: &[f32]) -> u64 {
    a.iter().zip(b).map(|(&a, &b)| a as u64 * b as u64).sum()
}

/// Fails unless `found` is exact, as it should be however the work was split.
pub fn check(found: f64, expected: u64) -> Result<()> {
    let exact = found == expected as f64;
    ensure!(exact, "its total is {found} and should be {expected}");
    Ok(())
}

/// Returns the dot product, and the time from where the inputs start to the total on the host.
pub type Run = fn(&mut [Worker], &[f32], &[f32]) -> Result<(f64, Time)>;

/// Who does the work.
#[derive(Clone, Copy, Debug)]
pub enum Crew {
    /// One worker, on the first device.
    Alone(Run),
    /// A thread for each share.
    Threads(Run),
    /// A process for each share.
    Processes,
}

/// The ladder, from one device to many processes.
pub const VARIANTS: &[Variant<Crew>] = &[
    Variant::new(
        "single",
        "all of it on the first device",
        Crew::Alone(variants::pageable),
    ),
    Variant::new(
        "threads",
        "a share and a host thread for each device",
        Crew::Threads(variants::pageable),
    ),
    Variant::new(
        "portable",
        "the shares come from memory that is pinned for every device",
        Crew::Threads(variants::portable),
    ),
    Variant::new(
        "peer",
        "the shares come from the first device's memory",
        Crew::Threads(variants::peer),
    ),
    Variant::new(
        "nccl",
        "a process for each share, and an all-reduce",
        Crew::Processes,
    ),
];

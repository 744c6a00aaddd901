//! How large a launch a page takes on. Its emulator has one core, and a tab's memory.

use anyhow::{ensure, Result};
use book_plan::Case;
use deviceemu_core::Memory;

/// The steps that may pass with no block finishing, before that is a hang.
pub const BUDGET: u64 = 64 << 20;
/// The bytes of `printf` that are kept.
pub const MOST_PRINTED: usize = 1 << 20;
const MOST_THREADS: u128 = 1 << 22;
/// In all the arrays together.
const MOST_VALUES: u64 = 1 << 22;
/// In all the `__device__` and `__constant__` variables together.
const MOST_VARIABLE_BYTES: usize = 64 << 20;

/// Refuses a launch with too many threads, or too many values.
pub fn allow(case: &Case) -> Result<()> {
    let sides = case.grid.iter().chain(&case.block);
    let threads: u128 = sides.map(|&side| u128::from(side)).product();
    ensure!(
        threads <= MOST_THREADS,
        "the launch is too large for a page: it has {threads} threads, and the limit is \
         {MOST_THREADS}"
    );
    let lengths = case.arguments.iter().filter_map(|each| each.length);
    let values: u64 = lengths.map(|length| length as u64).sum();
    ensure!(
        values <= MOST_VALUES,
        "the launch is too large for a page: its arrays have {values} values, and the limit is \
         {MOST_VALUES}"
    );
    Ok(())
}

/// Refuses a variable of so many `bytes`, unless it fits beside those in `memory`.
pub fn make_room_for_variable(memory: &Memory, bytes: usize) -> Result<()> {
    let used: usize = memory.iter().map(|variable| variable.len()).sum();
    ensure!(
        bytes <= MOST_VARIABLE_BYTES - used,
        "the `__device__` variables are too large for a page: the limit is {} MiB in all",
        MOST_VARIABLE_BYTES >> 20
    );
    Ok(())
}

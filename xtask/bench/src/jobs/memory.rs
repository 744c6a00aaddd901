//! The card's two ceilings, on their own.

use anyhow::Result;

use crate::bench::Bench;

pub fn run(bench: &mut Bench) -> Result<()> {
    let size = bench.size(1 << 30, 10_000);
    let data = bench.stream.clone_htod(&book_lab::random::bytes(1, size))?;
    bench.job("memory-read", "Reading 1 GiB", size)?;
    bench.ceiling_read(&data)?;
    bench.job(
        "memory-copy",
        "Copying 1 GiB, counted as read and as written",
        2 * size,
    )?;
    bench.ceiling_copy()
}

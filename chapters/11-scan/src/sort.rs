//! `--sort`: two radix sorts of 32-bit keys.

use std::sync::Arc;

use anyhow::Result;
use book_lab::{random, same, Args, Device, Ladder, Report, Variant};
use cudarc::driver::CudaStream;

use crate::by_bits::ByBits;
use crate::by_bytes::ByBytes;
use crate::memory::{download, upload, zeros};
use crate::reporting::{input_size, show};
pub use crate::sorter::{check_size, Sort};

/// Gets a sort ready for a stream and a number of keys.
pub type Load = fn(&Arc<CudaStream>, usize) -> Result<Box<dyn Sort>>;

const BITS: Load = |stream, n| Ok(Box::new(ByBits::new(stream, n)?));
const BYTES: Load = |stream, n| Ok(Box::new(ByBytes::new(stream, n)?));

/// The sorts' own ladder.
pub const VARIANTS: &[Variant<Option<Load>>] = &[
    Variant::new("cpu", "the standard library's, on one core", None),
    Variant::new("sort-bits", "a scan for each bit", Some(BITS)),
    Variant::new("sort-tuned", "one pass for each byte", Some(BYTES)),
];

/// The plain Rust answer.
pub fn reference(keys: &[u32]) -> Vec<u32> {
    let mut sorted = keys.to_vec();
    sorted.sort_unstable();
    sorted
}

/// Sorts random keys in each way, and checks and reports them.
pub fn lesson(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    args.size().map_or(Ok(()), check_size)?;
    let n = input_size(args, device, report, 64 << 10, 5)?;
    let keys = random::words(args.seed(), n);
    let stream = device.ctx.default_stream();
    let input = upload(&stream, &keys)?;

    let run = |load: Load| {
        let (mut sorter, mut sorted) = (load(&stream, n)?, zeros(&stream, n)?);
        let time = book_lab::time(&stream, || sorter.sort(&input, &mut sorted))?;
        Ok((download(&stream, &sorted, n)?, time))
    };
    let answers = Ladder::new(report, args.ladder(VARIANTS)).climb(
        || reference(&keys),
        run,
        |_, found, expected| same(found, expected),
    )?;
    show(report, "sorted", &answers.last_or_expected())
}

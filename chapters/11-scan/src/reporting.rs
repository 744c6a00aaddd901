//! What the scan, the filter and the sort all say about their inputs and their answers.

use anyhow::Result;
use book_lab::{units, Args, Device, Report};

use crate::THREADS;

/// Chooses the number of values and reports it. It refuses one that cannot fit in memory, for a
/// job that keeps `arrays` arrays of that length on the device.
pub fn input_size(
    args: &Args,
    device: &Device,
    report: &mut Report,
    on_emulator: usize,
    arrays: usize,
) -> Result<usize> {
    let n = args
        .size()
        .unwrap_or(device.default_size(64 << 20, on_emulator));
    // A tile needs 12 bytes of scratch at most, which matters only if blocks are tiny.
    let scratch = 12usize.div_ceil(args.block().unwrap_or(THREADS) as usize);
    device.check_fits_writing(n, 3 * 4, 4 * arrays + scratch, 1)?;
    report.result("size", n);
    let (count, seed) = (units::count(n as u64), args.seed());
    report.say(format!("Input: {count} values, seed {seed}\n"))?;
    Ok(n)
}

/// Prints how `values` begins, and puts that into the JSON's `result` under `name`.
pub fn show(report: &mut Report, name: &str, values: &[u32]) -> Result<()> {
    let first = &values[..values.len().min(8)];
    report.result(name, first);
    let more = if first.len() < values.len() {
        " …"
    } else {
        ""
    };
    let first: String = first.iter().map(|value| format!(" {value:2}")).collect();
    report.say(format!("{name:6}{first}{more}"))
}

//! `--racy`: one block's scan in place, with one barrier for each step. It is wrong on purpose.

use anyhow::Result;
use book_lab::{same, Args, Device, Report};
use cudarc::driver::PushKernelArg;

use crate::memory::{download, upload, zeros};
use crate::{grid, reference, small_values, THREADS};

/// Scans a value for each thread of one block, and checks the sums.
pub fn lesson(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let threads = args.block().unwrap_or(THREADS);
    let (n, stream) = (threads as usize, device.ctx.default_stream());
    let values = small_values(args.seed(), n);
    let (input, mut output) = (upload(&stream, &values)?, zeros(&stream, n)?);
    let kernel = book_lab::kernel(&device.ctx, book_kernels::SCAN, "scan_racy")?;
    let time = book_lab::time(&stream, || {
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&input).arg(&n).arg(&mut output);
        // SAFETY: both arrays hold `n` values. The race spoils sums, and no address depends on one.
        unsafe { launch.launch(grid(1, threads)?) }?;
        Ok(())
    })?;
    let sums = download(&stream, &output, n)?;
    report.ran("racy", time, same(&sums, &reference(&values)));
    Ok(())
}

//! `--keep`: copying the odd values, with no gaps and in their order.

use std::sync::Arc;

use anyhow::{ensure, Result};
use book_lab::{same, units, Args, Device, Ladder, Module, Report};
use cudarc::driver::{CudaSlice, CudaStream, PushKernelArg};

use crate::memory::{check_room, download, upload, zeros};
use crate::reporting::{input_size, show};
use crate::scanner::Scanner;
use crate::{grid, small_values, Method, THREADS, VARIANTS};

// ANCHOR: reference
/// The odd values, in their order.
pub fn reference(values: &[u32]) -> Vec<u32> {
    values
        .iter()
        .copied()
        .filter(|value| value % 2 == 1)
        .collect()
}
// ANCHOR_END: reference

/// The loaded kernels and the scratch memory, for filtering `n` values.
pub struct Keeper {
    stream: Arc<CudaStream>,
    module: Module,
    scanner: Scanner,
    n: usize,
    marks: CudaSlice<u32>,
    sums: CudaSlice<u32>,
}

impl Keeper {
    /// Gets ready to filter `n` values. `method` and `threads` are for the scan.
    pub fn new(stream: &Arc<CudaStream>, method: Method, threads: u32, n: usize) -> Result<Self> {
        let too_many = "the size is too large: the kept values are counted in 32 bits";
        ensure!(u32::try_from(n).is_ok(), too_many);
        Ok(Self {
            stream: stream.clone(),
            module: Module::load(stream.context(), book_kernels::KEEP)?,
            scanner: Scanner::new(stream, method, threads, n)?,
            n,
            marks: zeros(stream, n)?,
            sums: zeros(stream, n)?,
        })
    }

    /// Queues the work. All of the values may pass, so `kept` needs room for them all.
    pub fn keep(&mut self, values: &CudaSlice<u32>, kept: &mut CudaSlice<u32>) -> Result<()> {
        check_room(values, kept, self.n)?;
        let (stream, n) = (&self.stream, self.n);
        // ANCHOR: keep
        let config = grid(n.div_ceil(256), 256)?;
        let kernel = self.module.kernel("mark_passing")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(values).arg(&n).arg(&mut self.marks);
        // SAFETY: both arrays hold `n` values.
        unsafe { launch.launch(config) }?;

        self.scanner.scan(&self.marks, &mut self.sums)?;

        let kernel = self.module.kernel("scatter")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(values).arg(&n).arg(&self.sums).arg(kept);
        // SAFETY: all three arrays hold `n` values, and no sum of marks is more than `n`.
        unsafe { launch.launch(config) }?;
        // ANCHOR_END: keep
        Ok(())
    }

    /// Waits, and says how many values were kept: that is the last of the sums.
    pub fn count(&self) -> Result<usize> {
        let last = self.n.saturating_sub(1);
        Ok(self.stream.clone_dtoh(&self.sums.slice(last..))?[0] as usize)
    }
}

/// Filters random values with each of the ladder's scans, and checks and reports them.
pub fn lesson(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let n = input_size(args, device, report, 256 << 10, 4)?;
    let values = small_values(args.seed(), n);
    let stream = device.ctx.default_stream();
    let input = upload(&stream, &values)?;

    let run = |method| {
        let mut keeper = Keeper::new(&stream, method, args.block().unwrap_or(THREADS), n)?;
        let mut kept = zeros(&stream, n)?;
        let time = book_lab::time(&stream, || keeper.keep(&input, &mut kept))?;
        Ok((download(&stream, &kept, keeper.count()?)?, time))
    };
    let answers = Ladder::new(report, args.ladder(VARIANTS)).climb(
        || reference(&values),
        run,
        |_, found, expected| same(found, expected),
    )?;
    let kept = answers.last_or_expected();
    show(report, "values", &values)?;
    show(report, "kept", &kept)?;
    report.result("count", kept.len());
    report.say(format!("{} kept in all", units::count(kept.len() as u64)))
}

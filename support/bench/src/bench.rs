//! The method. A group of jobs is written against this file alone.
//!
//! Begin a job with [`Bench::job`]; the calls that follow add to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use book_bench_report::{Ceiling, Comparison, Job, Record, Timing};
use book_lab::{units, Device, Time};
use cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg,
};

use crate::host;

pub const METHOD: &str = "Each time is the median of 15 runs after one to warm up, or of at least \
    3 once they have taken half a second. The short dot product has 301 runs, since its times \
    scatter by more than its variants differ. Work on the device is timed with events, after reading \
    another buffer to flush the L2 cache, and includes clearing its outputs. Work that involves \
    the host is timed with the host's clock. In chapter 9, each run is itself the median of five. \
    The data is seeded and random, and every variant's \
    result is checked. A job's variants, peer and ceiling are timed in one run on the same data.";

const MOST_RUNS: usize = 15;
const FEWEST_RUNS: usize = 3;
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Bench {
    pub device: Device,
    pub ctx: Arc<CudaContext>,
    /// The stream that is timed: the default one.
    pub stream: Arc<CudaStream>,
    /// The tests run every job on the emulator, shrunk, and throw the times away.
    pub rehearsal: bool,
    /// How many runs each of this job's timings has, if they do not take long.
    pub most_runs: usize,
    read_all: CudaFunction,
    sink: CudaSlice<u32>,
    flush: CudaSlice<u8>,
    sms: u32,
    record: Record,
}

impl Bench {
    pub fn new(device: &Device, record: Record) -> Result<Self> {
        let (ctx, stream) = (device.ctx.clone(), device.ctx.default_stream());
        // Long enough, too, for the host to queue the timed work behind it with no gap.
        let flush = 8 * ctx.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize;
        Ok(Self {
            device: device.clone(),
            rehearsal: device.emulated,
            most_runs: MOST_RUNS,
            read_all: book_lab::kernel(&ctx, book_kernels::CEILING, "read_all")?,
            sink: stream.alloc_zeros(1)?,
            flush: stream.alloc_zeros(device.default_size(flush.max(256 << 20), 16))?,
            sms: ctx.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32,
            record,
            ctx,
            stream,
        })
    }

    pub fn into_record(self) -> Record {
        self.record
    }

    /// `full`, or `small` in a rehearsal.
    pub fn size<T>(&self, full: T, small: T) -> T {
        if self.rehearsal {
            small
        } else {
            full
        }
    }

    /// Begins a job that must read and write `bytes` in all. Its table is named for `id`.
    pub fn job(&mut self, id: &str, title: &str, bytes: usize) -> Result<()> {
        self.most_runs = MOST_RUNS;
        self.record.jobs.push(Job {
            id: id.into(),
            title: title.into(),
            driver: self.record.driver.clone(),
            bytes: bytes as u64,
            operations: None,
            variants: Vec::new(),
        });
        self.say(format!("{id}: {title}"))
    }

    /// Says that the job is limited by so many floating-point operations, and not by its bytes.
    pub fn operations(&mut self, operations: u64) -> Result<()> {
        self.current()?.operations = Some(operations);
        Ok(())
    }

    /// Times what `work` queues on the stream, and then has `check` look at the `output`.
    pub fn time<T>(
        &mut self,
        name: &str,
        output: &mut T,
        mut work: impl FnMut(&mut T) -> Result<()>,
        check: impl FnOnce(&T) -> Result<()>,
    ) -> Result<()> {
        let timing = self.with_events(name, || work(output))?;
        self.keep(timing, check(output))
    }

    /// Times `work` by the host's clock until the device is idle, and checks its last result.
    pub fn time_wall<T>(
        &mut self,
        name: &str,
        mut work: impl FnMut() -> Result<T>,
        check: impl FnOnce(&T) -> Result<()>,
    ) -> Result<()> {
        let ctx = self.ctx.clone();
        self.time_itself(name, || book_lab::time_wall(&ctx, &mut work), check)
    }

    /// Repeats `work` that says how long it took, and checks its last result.
    pub fn time_itself<T>(
        &mut self,
        name: &str,
        mut work: impl FnMut() -> Result<(T, Time)>,
        check: impl FnOnce(&T) -> Result<()>,
    ) -> Result<()> {
        let mut last = None;
        let timing = self.repeat(name, || {
            let (result, time) = work()?;
            last = Some(result);
            Ok(time.ms)
        })?;
        self.keep(timing, check(&last.context("it never ran")?))
    }

    /// Sets the job's ceiling: the time to read `data`, on the best of several grids.
    pub fn ceiling_read<T>(&mut self, data: &CudaSlice<T>) -> Result<()> {
        let grids =
            [1, 2, 8].map(|per_sm| self.with_events("reading alone", || self.read(data, per_sm)));
        let grids = grids.into_iter().collect::<Result<Vec<_>>>()?;
        let best = grids.into_iter().min_by(|a, b| a.ms.total_cmp(&b.ms));
        self.keep_ceiling(best.context("no grid was tried")?)
    }

    /// Sets the ceiling of a job that writes too: a device copy that moves as many bytes in all.
    pub fn ceiling_copy(&mut self) -> Result<()> {
        let half = self.current()?.bytes as usize / 2;
        let from = self.stream.clone_htod(&host::bytes(half))?;
        let mut to = self.stream.alloc_zeros::<u8>(half)?;
        let copy = || Ok(self.stream.memcpy_dtod(&from, &mut to)?);
        self.keep_ceiling(self.with_events("copying alone", copy)?)
    }

    /// Sets the ceiling of a compute-bound job: the time to do its `operations` on floats, as fused
    /// multiply-adds of registers.
    pub fn ceiling_multiply(&mut self, operations: u64) -> Result<()> {
        const OPERATIONS_IN_TURN: u64 = 512;
        self.operations(operations)?;
        let turns = operations.div_ceil(OPERATIONS_IN_TURN);
        self.ceiling_turns("multiplying alone", "multiply_all", turns)
    }

    /// Sets the job's ceiling to the time of so many exponentials of registers.
    pub fn ceiling_exponentials(&mut self, count: u64) -> Result<()> {
        self.ceiling_turns("exponentials alone", "exponentiate_all", count.div_ceil(64))
    }

    /// Times a kernel of `ceiling.cu` whose threads share so many `turns` of a loop.
    fn ceiling_turns(&mut self, name: &str, kernel: &str, turns: u64) -> Result<()> {
        let kernel = book_lab::kernel(&self.ctx, book_kernels::CEILING, kernel)?;
        let config = self.grid(1);
        let threads = u64::from(config.grid_dim.0 * config.block_dim.0);
        let turns = u32::try_from(turns.div_ceil(threads))?;
        let (factor, term) = (0.999f32, 0.3f32);
        let timing = self.with_events(name, || {
            let mut launch = self.stream.launch_builder(&kernel);
            launch.arg(&factor).arg(&term).arg(&turns).arg(&self.sink);
            // SAFETY: the kernel touches nothing but the sink, and that only atomically.
            unsafe { launch.launch(config) }?;
            Ok(())
        })?;
        self.keep_ceiling(timing)
    }

    /// Sets the job's ceiling to the time of what `work` queues on the stream.
    pub fn ceiling(&mut self, name: &str, work: impl FnMut() -> Result<()>) -> Result<()> {
        self.keep_ceiling(self.with_events(name, work)?)
    }

    /// Sets the job's ceiling to the time of any other `work`, such as a copy, by the host's clock.
    pub fn ceiling_wall(&mut self, name: &str, mut work: impl FnMut() -> Result<()>) -> Result<()> {
        let timing = self.repeat(name, || Ok(book_lab::time_wall(&self.ctx, &mut work)?.1.ms))?;
        self.keep_ceiling(timing)
    }

    /// Records the job's headline: one of its variants against another.
    pub fn compare(&mut self, ours: &str, peer: &str) -> Result<()> {
        let job = self.current()?;
        let ms = |name: &str| {
            let found = job.variants.iter().find(|timing| timing.name == name);
            found
                .map(|timing| timing.ms)
                .with_context(|| format!("`{name}` was not timed"))
        };
        let (ours_ms, peer_ms, id) = (ms(ours)?, ms(peer)?, job.id.clone());
        self.say(format!(
            "  {ours} is {:.3} times as fast as {peer}",
            peer_ms / ours_ms
        ))?;
        let (ours, peer) = (ours.into(), peer.into());
        self.record.comparisons.push(Comparison {
            id,
            ours,
            ours_ms,
            peer,
            peer_ms,
        });
        Ok(())
    }

    fn current(&mut self) -> Result<&mut Job> {
        self.record.jobs.last_mut().context("no job has begun")
    }

    /// How much is read to flush the L2 cache.
    pub fn flush_bytes(&self) -> usize {
        self.flush.len()
    }

    /// Adds a timing to the job, unless its `check` failed.
    pub fn keep(&mut self, timing: Timing, check: Result<()>) -> Result<()> {
        check.with_context(|| format!("`{}` is wrong", timing.name))?;
        self.show(&timing)?;
        self.current()?.variants.push(timing);
        Ok(())
    }

    fn keep_ceiling(&mut self, timing: Timing) -> Result<()> {
        self.show(&timing)?;
        let id = self.current()?.id.clone();
        self.record.ceilings.push(Ceiling { id, timing });
        Ok(())
    }

    fn with_events(&self, name: &str, mut work: impl FnMut() -> Result<()>) -> Result<Timing> {
        self.repeat(name, || {
            // Flushing by writing would leave the timed work to pay for the write-back.
            self.read(&self.flush, 2)?;
            Ok(book_lab::time_once(&self.stream, &mut work)?.ms)
        })
    }

    /// Sums up several runs of `once`, which returns milliseconds.
    pub fn repeat(&self, name: &str, mut once: impl FnMut() -> Result<f64>) -> Result<Timing> {
        once().with_context(|| format!("`{name}` failed"))?;
        let start = Instant::now();
        let mut times = vec![once()?];
        while times.len() < self.size(self.most_runs, 1)
            && (times.len() < FEWEST_RUNS || start.elapsed() < PATIENCE)
        {
            times.push(once()?);
        }
        times.sort_by(f64::total_cmp);
        // To the nanosecond: further digits are noise from the driver's `f32`.
        let at = |index: usize| (times[index] * 1e6).round() / 1e6;
        let runs = times.len();
        Ok(Timing {
            name: name.into(),
            ms: at(runs / 2),
            min_ms: at(0),
            max_ms: at(runs - 1),
            runs,
        })
    }

    fn grid(&self, blocks_per_sm: u32) -> LaunchConfig {
        LaunchConfig {
            grid_dim: (blocks_per_sm * self.sms, 1, 1),
            block_dim: (self.size(1024, 32), 1, 1),
            shared_mem_bytes: 0,
        }
    }

    fn read<T>(&self, data: &CudaSlice<T>, blocks_per_sm: u32) -> Result<()> {
        let config = self.grid(blocks_per_sm);
        let loads = data.num_bytes() / 16;
        let mut launch = self.stream.launch_builder(&self.read_all);
        launch.arg(data).arg(&loads).arg(&self.sink);
        // SAFETY: an allocation is aligned for 16-byte loads, and holds `loads` of them. The
        // kernel changes the sink only atomically, and nothing reads it.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    fn show(&self, timing: &Timing) -> Result<()> {
        let [ms, min, max] = [timing.ms, timing.min_ms, timing.max_ms].map(units::figure);
        self.say(format!("  {:24} {ms:>8} ms  ({min} to {max})", timing.name))
    }

    /// A rehearsal is silent: its times are the emulator's, under the titles of the full jobs.
    fn say(&self, line: String) -> Result<()> {
        if self.rehearsal {
            return Ok(());
        }
        book_lab::print(line)
    }
}

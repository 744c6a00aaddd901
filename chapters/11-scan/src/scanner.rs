//! The host's side of the scans.

use std::sync::Arc;

use anyhow::Result;
use book_lab::Module;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
use cudarc::driver::{CudaSlice, CudaStream, PushKernelArg};

use crate::memory::{check_room, zeros};
use crate::{grid, Method};

/// `THREADS` and `TILE` in `scan.cu`, for the tuned kernel.
const TUNED_THREADS: u32 = 128;
pub const TUNED_TILE: usize = 10_240;

/// The loaded kernels and the scratch memory, for scans of `n` values.
pub struct Scanner {
    stream: Arc<CudaStream>,
    /// Each load makes a new module, so no other scanner shares this one's `tickets`.
    module: Module,
    method: Method,
    n: usize,
    threads: u32,
    tiles: usize,
    /// For three launches: each tile's total, and the scan of those.
    totals: CudaSlice<u32>,
    running: CudaSlice<u32>,
    /// For one pass: what the tiles publish.
    status: CudaSlice<u32>,
}

impl Scanner {
    /// Gets ready to scan `n` values on `stream`. `Tuned` takes no notice of `threads`.
    pub fn new(stream: &Arc<CudaStream>, method: Method, threads: u32, n: usize) -> Result<Self> {
        let (threads, tile) = match method {
            Method::Tuned => (TUNED_THREADS, TUNED_TILE),
            _ => (threads, threads as usize),
        };
        let tiles = n.div_ceil(tile);
        // A `Status` is three words, and a `Packed` eight.
        let (totals, status_words) = match method {
            Method::Doubling => (0, 0),
            Method::ThreeLaunches => (tiles, 0),
            Method::LookBack => (0, 3 * tiles),
            Method::Tuned => (0, 8 * tiles),
        };
        Ok(Self {
            stream: stream.clone(),
            module: Module::load(stream.context(), book_kernels::SCAN)?,
            method,
            n,
            threads,
            tiles,
            totals: zeros(stream, totals)?,
            running: zeros(stream, totals)?,
            status: zeros(stream, status_words)?,
        })
    }

    /// Queues a scan of the first `n` values of `input`.
    pub fn scan(&mut self, input: &CudaSlice<u32>, output: &mut CudaSlice<u32>) -> Result<()> {
        check_room(input, output, self.n)?;
        match self.method {
            _ if self.n == 0 => Ok(()),
            Method::Doubling => self.doubling(input, output),
            Method::ThreeLaunches => self.three_launches(input, output),
            Method::LookBack => self.look_back(input, output),
            Method::Tuned => self.tuned(input, output),
        }
    }

    fn doubling(&self, input: &CudaSlice<u32>, output: &mut CudaSlice<u32>) -> Result<()> {
        let kernel = self.module.kernel("scan_doubling")?;
        let mut launch = self.stream.launch_builder(&kernel);
        launch.arg(input).arg(&self.n).arg(output);
        // SAFETY: the kernel reads `n` values, and writes as many.
        unsafe { launch.launch(grid(1, self.threads)?) }?;
        Ok(())
    }

    fn three_launches(&mut self, input: &CudaSlice<u32>, out: &mut CudaSlice<u32>) -> Result<()> {
        let (stream, n, tiles, threads) = (&self.stream, self.n, self.tiles, self.threads);
        let (totals, running) = (&mut self.totals, &mut self.running);
        // ANCHOR: three_launches
        let kernel = self.module.kernel("scan_tiles")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(input).arg(&n).arg(&mut *out).arg(&mut *totals);
        // SAFETY: both arrays hold `n` values, and there is a total for each block.
        unsafe { launch.launch(grid(tiles, threads)?) }?;

        let kernel = self.module.kernel("scan_doubling")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&*totals).arg(&tiles).arg(&mut *running);
        // SAFETY: both arrays hold `tiles` values.
        unsafe { launch.launch(grid(1, threads)?) }?;

        let kernel = self.module.kernel("add_earlier_tiles")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(out).arg(&n).arg(&*running);
        // SAFETY: `out` holds `n` values, and there is a running total for each block.
        unsafe { launch.launch(grid(tiles, threads)?) }?;
        // ANCHOR_END: three_launches
        Ok(())
    }

    fn look_back(&mut self, input: &CudaSlice<u32>, out: &mut CudaSlice<u32>) -> Result<()> {
        let (stream, status) = (&self.stream, &mut self.status);
        // ANCHOR: look_back
        stream.memset_zeros(status)?;
        let kernel = self.module.kernel("scan_look_back")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(input).arg(&self.n).arg(out).arg(status);
        // SAFETY: both arrays hold `n` values, and there is a cleared `Status` for each block.
        unsafe { launch.launch(grid(self.tiles, self.threads)?) }?;
        // ANCHOR_END: look_back
        Ok(())
    }

    fn tuned(&mut self, input: &CudaSlice<u32>, out: &mut CudaSlice<u32>) -> Result<()> {
        let (stream, status) = (&self.stream, &mut self.status);
        // Any further ahead, and a tile could be pushed out of the cache before its turn.
        let cache_bytes = stream
            .context()
            .attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as u32;
        let ahead = cache_bytes / 12 / (4 * TUNED_TILE as u32);

        stream.memset_zeros(status)?;
        let kernel = self.module.kernel("scan_tuned")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(input).arg(&self.n).arg(out);
        launch.arg(status).arg(&ahead);
        // SAFETY: both arrays hold `n` values, and there is a cleared `Packed` for each block.
        // All three are whole allocations, and so are aligned for wide accesses.
        unsafe { launch.launch(grid(self.tiles, self.threads)?) }?;
        Ok(())
    }
}

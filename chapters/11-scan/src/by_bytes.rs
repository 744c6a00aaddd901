//! The tuned radix sort, which takes a byte at a time.

use std::mem;
use std::sync::Arc;

use anyhow::Result;
use book_lab::Module;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::{CudaSlice, CudaStream, PushKernelArg};

use crate::grid;
use crate::memory::{check_room, zeros};
use crate::sorter::{check_size, Sort};

/// `DIGITS` and `TILE` in `sort.cu`.
const DIGITS: u32 = 256;
pub const TILE: usize = 8192;

/// The loaded kernels and the scratch memory, for sorting `n` keys.
pub struct ByBytes {
    stream: Arc<CudaStream>,
    /// Each load makes a new module, so no other sort shares this one's `tickets`.
    module: Module,
    n: u32,
    tiles: usize,
    /// The grid of `count_digits`: as many blocks as the device holds, if there are tiles enough.
    counting_blocks: usize,
    /// For each of the four bytes, where the keys with each digit start.
    starts: CudaSlice<u32>,
    status: CudaSlice<u32>,
    spare: CudaSlice<u32>,
}

impl ByBytes {
    /// Gets ready to sort `n` keys on `stream`.
    pub fn new(stream: &Arc<CudaStream>, n: usize) -> Result<Self> {
        check_size(n)?;
        let tiles = n.div_ceil(TILE).max(1);
        let ctx = stream.context();
        let module = Module::load(ctx, book_kernels::SORT)?;
        let sms = ctx.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize;
        let counter = module.kernel("count_digits")?;
        let per_sm = counter.occupancy_max_active_blocks_per_multiprocessor(4 * DIGITS, 0, None)?;
        Ok(Self {
            stream: stream.clone(),
            module,
            n: n as u32,
            tiles,
            counting_blocks: tiles.min(sms * per_sm as usize),
            starts: zeros(stream, 4 * DIGITS as usize)?,
            status: zeros(stream, tiles * DIGITS as usize)?,
            spare: zeros(stream, n)?,
        })
    }

    /// Queues a histogram of each byte, and then a scan of each histogram.
    fn find_starts(&mut self, keys: &CudaSlice<u32>) -> Result<()> {
        let stream = &self.stream;
        stream.memset_zeros(&mut self.starts)?;
        let kernel = self.module.kernel("count_digits")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(keys).arg(&self.n).arg(&mut self.starts);
        // SAFETY: there are `n` keys, in an allocation that is aligned for wide loads, and a
        // count for each thread of a block.
        unsafe { launch.launch(grid(self.counting_blocks, 4 * DIGITS)?) }?;

        let kernel = self.module.kernel("counts_to_starts")?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&mut self.starts);
        // SAFETY: there is a count for each thread of the grid.
        unsafe { launch.launch(grid(4, DIGITS)?) }?;
        Ok(())
    }
}

impl Sort for ByBytes {
    fn sort(&mut self, keys: &CudaSlice<u32>, sorted: &mut CudaSlice<u32>) -> Result<()> {
        check_room(keys, sorted, self.n as usize)?;
        self.find_starts(keys)?;
        let (stream, kernel) = (&self.stream, self.module.kernel("sort_byte")?);
        // The two buffers take turns. 4 is even, so the last pass writes to `sorted`.
        let (mut to, mut last) = (&mut self.spare, sorted);
        for byte in 0..4u32 {
            let from = if byte == 0 { keys } else { &*last };
            stream.memset_zeros(&mut self.status)?;
            let mut launch = stream.launch_builder(&kernel);
            launch.arg(from).arg(&self.n).arg(&byte).arg(&mut *to);
            launch.arg(&self.starts).arg(&mut self.status);
            // SAFETY: both arrays hold `n` keys, the starts were counted from those keys, and
            // each block has a cleared word for each digit.
            unsafe { launch.launch(grid(self.tiles, DIGITS)?) }?;
            mem::swap(&mut to, &mut last);
        }
        Ok(())
    }
}

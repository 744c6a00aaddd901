//! The host's side of the histogram kernels, which all take the same arguments.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, CudaView, LaunchConfig, PushKernelArg,
};

/// A kernel's name, and the threads in each of its blocks unless `--block` says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Kernel(pub &'static str, pub u32);

// ANCHOR: counter
/// A loaded kernel, and the grid to run it on.
pub struct Counter {
    kernel: CudaFunction,
    blocks: u32,
    threads: u32,
}

impl Counter {
    /// Loads a kernel of `histogram.cu`, to run in two blocks for each SM, or one if two do not fit.
    pub fn new(ctx: &Arc<CudaContext>, name: &str, threads: u32) -> Result<Self> {
        let kernel = book_lab::kernel(ctx, book_kernels::HISTOGRAM, name)?;
        let sms = ctx.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32;
        let fit = kernel.occupancy_max_active_blocks_per_multiprocessor(threads, 0, None)?;
        Ok(Self {
            kernel,
            blocks: sms * fit.clamp(1, 2),
            threads,
        })
    }

    /// Queues a launch that adds the bytes of `data` to the 256 `counts`.
    pub fn add(
        &self,
        stream: &CudaStream,
        data: &CudaView<u8>,
        counts: &mut CudaSlice<u64>,
    ) -> Result<()> {
        anyhow::ensure!(counts.len() == 256, "a histogram has 256 counts");
        let n = data.len();
        // A block's private bins have 32 bits, so give no block much more than 2 GiB.
        let blocks = self.blocks.max(n.div_ceil(1 << 31) as u32);
        let config = LaunchConfig {
            grid_dim: (blocks, 1, 1),
            block_dim: (self.threads, 1, 1),
            shared_mem_bytes: 0,
        };
        let mut launch = stream.launch_builder(&self.kernel);
        launch.arg(data).arg(&n).arg(counts);
        // SAFETY: the arguments match the kernel's. It reads `n` bytes, and a byte cannot
        // index past 256 counts.
        unsafe { launch.launch(config) }?;
        Ok(())
    }
}
// ANCHOR_END: counter

/// Waits for the stream, and brings the counts back to the host.
pub fn download(stream: &Arc<CudaStream>, counts: &CudaSlice<u64>) -> Result<[u64; 256]> {
    let mut on_host = [0; 256];
    stream.memcpy_dtoh(counts, &mut on_host)?;
    stream.synchronize()?;
    Ok(on_host)
}

//! A launch for every eight steps.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg};

use crate::global::Global;
use crate::pitched::Pitched;
use crate::{Plate, Simulation};

/// The steps in a launch, and the columns that a warp finishes: the kernel's own two constants.
pub const DEPTH: u32 = 8;
const STRIP: u32 = 128 - 2 * DEPTH;

struct Tuned {
    /// Holds the buffers, and takes the steps that are left over.
    plain: Global,
    kernel: CudaFunction,
    config: LaunchConfig,
    rows: u32,
}

/// `block` is for the steps that are left over. The tuned kernel's block is always one warp.
pub fn start(
    stream: &Arc<CudaStream>,
    plate: &Plate,
    block: (u32, u32),
) -> Result<Box<dyn Simulation>> {
    let ctx = stream.context();
    let plain = Global::new(stream, plate, block)?;
    let (width, height) = (plain.before.width, plain.before.height);

    // ANCHOR: grid
    // Cut the strips into as many pieces as the device can run at once: 16 on each SM.
    let warps = 16 * ctx.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32;
    let strips = width.div_ceil(STRIP);
    let rows = height.div_ceil((warps / strips).max(1)).max(DEPTH);
    let config = LaunchConfig {
        grid_dim: (strips, height.div_ceil(rows), 1),
        block_dim: (32, 1, 1),
        shared_mem_bytes: 0,
    };
    // ANCHOR_END: grid
    Ok(Box::new(Tuned {
        plain,
        kernel: book_lab::kernel(ctx, book_kernels::HEAT, "heat_tuned")?,
        config,
        rows,
    }))
}

impl Simulation for Tuned {
    fn advance(&mut self, steps: u32) -> Result<()> {
        let plain = &mut self.plain;
        for _ in 0..steps / DEPTH {
            let (before, after) = (&plain.before, &mut plain.after);
            let mut launch = plain.stream.launch_builder(&self.kernel);
            launch.arg(&before.cells).arg(&mut after.cells);
            launch.arg(&before.width).arg(&before.height);
            launch.arg(&before.pitch).arg(&self.rows);
            // SAFETY: the arguments match the kernel's, and are two arrays of the same shape.
            // Their rows are aligned, and padded, for stores of 16 bytes.
            unsafe { launch.launch(self.config) }?;
            std::mem::swap(&mut plain.before, &mut plain.after);
        }
        plain.advance(steps % DEPTH)
    }

    fn plate(&self) -> &Pitched<f32> {
        self.plain.plate()
    }
}

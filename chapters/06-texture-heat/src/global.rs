//! A launch for each step, from one buffer into the other.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y;
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg};

use crate::pitched::Pitched;
use crate::{Plate, Simulation};

pub struct Global {
    pub(crate) stream: Arc<CudaStream>,
    pub(crate) before: Pitched<f32>,
    pub(crate) after: Pitched<f32>,
    kernel: CudaFunction,
    config: LaunchConfig,
}

/// The plate, and an array of its size that is all NaN, so that a cell left out fails the check.
pub(crate) fn buffers(stream: &Arc<CudaStream>, plate: &Plate) -> Result<[Pitched<f32>; 2]> {
    Ok([
        Pitched::new(stream, &plate.cells, plate.width)?,
        Pitched::new(stream, &vec![f32::NAN; plate.cells.len()], plate.width)?,
    ])
}

/// A thread for each cell, or as many rows of them as a grid holds.
pub(crate) fn cover(array: &Pitched<f32>, block: (u32, u32)) -> Result<LaunchConfig> {
    let ctx = array.cells.context();
    let tallest = ctx.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)? as u32;
    let down = array.height.div_ceil(block.1).min(tallest);
    Ok(LaunchConfig {
        grid_dim: (array.width.div_ceil(block.0), down, 1),
        block_dim: (block.0, block.1, 1),
        shared_mem_bytes: 0,
    })
}

impl Global {
    pub fn new(stream: &Arc<CudaStream>, plate: &Plate, block: (u32, u32)) -> Result<Self> {
        let [before, after] = buffers(stream, plate)?;
        Ok(Self {
            stream: stream.clone(),
            kernel: book_lab::kernel(stream.context(), book_kernels::HEAT, "heat_global")?,
            config: cover(&before, block)?,
            before,
            after,
        })
    }
}

impl Simulation for Global {
    // ANCHOR: advance
    fn advance(&mut self, steps: u32) -> Result<()> {
        for _ in 0..steps {
            let (before, after) = (&self.before, &mut self.after);
            let mut launch = self.stream.launch_builder(&self.kernel);
            launch.arg(&before.cells).arg(&mut after.cells);
            launch.arg(&before.width).arg(&before.height);
            // SAFETY: the arguments match the kernel's, and are two arrays of the same shape.
            unsafe { launch.arg(&before.pitch).launch(self.config) }?;
            std::mem::swap(&mut self.before, &mut self.after);
        }
        Ok(())
    }
    // ANCHOR_END: advance

    fn plate(&self) -> &Pitched<f32> {
        &self.before
    }
}

struct InPlace(Global);

impl Simulation for InPlace {
    fn advance(&mut self, steps: u32) -> Result<()> {
        let (global, plate) = (&self.0, &self.0.before);
        for _ in 0..steps {
            // ANCHOR: in_place
            let mut launch = global.stream.launch_builder(&global.kernel);
            // WRONG: the same buffer, as `before` and as `after`.
            launch.arg(&plate.cells).arg(&plate.cells);
            // ANCHOR_END: in_place
            launch.arg(&plate.width).arg(&plate.height);
            // SAFETY: the kernel stays within the array. It races, which is what we want to see.
            unsafe { launch.arg(&plate.pitch).launch(global.config) }?;
        }
        Ok(())
    }

    fn plate(&self) -> &Pitched<f32> {
        self.0.plate()
    }
}

pub fn start(
    stream: &Arc<CudaStream>,
    plate: &Plate,
    block: (u32, u32),
) -> Result<Box<dyn Simulation>> {
    Ok(Box::new(Global::new(stream, plate, block)?))
}

pub fn start_in_place(
    stream: &Arc<CudaStream>,
    plate: &Plate,
    block: (u32, u32),
) -> Result<Box<dyn Simulation>> {
    Ok(Box::new(InPlace(Global::new(stream, plate, block)?)))
}

//! The host's side of the kernels: putting the spheres on the device, and the launch.

use std::sync::Arc;

use anyhow::{ensure, Context, Result};
use book_lab::Module;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaModule, CudaSlice, CudaStream, LaunchConfig, PushKernelArg,
};

use crate::{Kernel, Sphere};

// ANCHOR: tracer
/// A loaded kernel, with a scene on the device, ready to draw a picture of one size.
pub struct Tracer {
    function: CudaFunction,
    /// `None` if the spheres are in constant memory.
    spheres: Option<CudaSlice<Sphere>>,
    count: u32,
    size: (u32, u32),
    config: LaunchConfig,
}

impl Tracer {
    /// Loads a kernel and its scene. `block` is the width and height of a block, in threads.
    pub fn new(
        stream: &Arc<CudaStream>,
        kernel: Kernel,
        spheres: &[Sphere],
        size: (u32, u32),
        block: (u32, u32),
    ) -> Result<Self> {
        let ctx = stream.context();
        let (name, config) = match kernel {
            Kernel::Global => ("rays_global", thread_for_each_pixel(ctx, size, block)?),
            Kernel::Constant => ("rays_constant", thread_for_each_pixel(ctx, size, block)?),
            Kernel::Tuned => ("rays_tuned", block_for_each_tile(size, block.0 * block.1)?),
        };
        let module = Module::load(ctx, book_kernels::RAY_TRACE)?;
        let in_global_memory = if kernel == Kernel::Constant {
            to_constant(stream, &module.cuda, spheres)?;
            None
        } else {
            Some(to_global(stream, spheres)?)
        };
        Ok(Self {
            function: module.kernel(name)?,
            spheres: in_global_memory,
            count: spheres.len().try_into()?,
            size,
            config,
        })
    }

    /// Queues a launch that fills `pixels`.
    pub fn draw(&self, stream: &CudaStream, pixels: &mut CudaSlice<u32>) -> Result<()> {
        let (width, height) = self.size;
        let needed = width as usize * height as usize;
        ensure!(pixels.len() >= needed, "the picture does not fit");
        let mut launch = stream.launch_builder(&self.function);
        launch.arg(pixels).arg(&width).arg(&height).arg(&self.count);
        if let Some(spheres) = &self.spheres {
            launch.arg(spheres);
        }
        // SAFETY: the arguments match the kernel's. There is room for the picture, and `new`
        // put `count` spheres where this kernel looks for them.
        unsafe { launch.launch(self.config) }?;
        Ok(())
    }
}
// ANCHOR_END: tracer

/// Enough blocks to cover the picture, or as many rows of them as a grid holds.
fn thread_for_each_pixel(
    ctx: &CudaContext,
    (width, height): (u32, u32),
    block: (u32, u32),
) -> Result<LaunchConfig> {
    let tallest = ctx.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)? as u32;
    let down = height.div_ceil(block.1).min(tallest);
    Ok(LaunchConfig {
        grid_dim: (width.div_ceil(block.0), down, 1),
        block_dim: (block.0, block.1, 1),
        shared_mem_bytes: 0,
    })
}

// ANCHOR: tiles
/// The side of the square that a block of the tuned kernel draws: the kernels' `TILE`.
const TILE: u32 = 64;

fn block_for_each_tile((width, height): (u32, u32), threads: u32) -> Result<LaunchConfig> {
    let tiles = width.div_ceil(TILE).checked_mul(height.div_ceil(TILE));
    Ok(LaunchConfig {
        grid_dim: (tiles.context("the size is too large")?, 1, 1),
        block_dim: (threads, 1, 1),
        shared_mem_bytes: 0,
    })
}
// ANCHOR_END: tiles

// ANCHOR: global
fn to_global(stream: &Arc<CudaStream>, spheres: &[Sphere]) -> Result<CudaSlice<Sphere>> {
    // The driver may refuse to allocate zero bytes, so an empty scene gets one unused sphere.
    let unread = [Sphere::default()];
    let spheres = if spheres.is_empty() { &unread } else { spheres };
    Ok(stream.clone_htod(spheres)?)
}
// ANCHOR_END: global

// ANCHOR: constant
fn to_constant(
    stream: &Arc<CudaStream>,
    module: &Arc<CudaModule>,
    spheres: &[Sphere],
) -> Result<()> {
    let mut bytes = module.get_global("scene", stream)?;
    let (count, room) = (spheres.len(), bytes.len() / size_of::<Sphere>());
    // SAFETY: `scene` is an array of spheres. If they do not fit, this gives `None`.
    let mut scene = unsafe { bytes.transmute_mut::<Sphere>(count) }.with_context(|| {
        format!("constant memory holds {room} spheres, not {count}: use --variant global or tuned")
    })?;
    Ok(stream.memcpy_htod(spheres, &mut scene)?)
}
// ANCHOR_END: constant

//! Two small demonstrations. Their kernels are in `kernels/src/cooperation.cu`.

use std::sync::Arc;

use anyhow::Result;
use book_lab::Module;
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

fn one_block(threads: u32) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (threads, 1, 1),
        shared_mem_bytes: 0,
    }
}

const PICKS: [i32; 8] = [3, 1, 4, 1, 5, 9, 2, 6];

/// Passes values through every kind of memory, with the kernel's `scale` set as given.
pub fn spaces(ctx: &Arc<CudaContext>, scale: i32) -> Result<Vec<i32>> {
    let stream = ctx.default_stream();
    // ANCHOR: global
    let module = Module::load(ctx, book_kernels::COOPERATION)?;
    let mut bytes = module.cuda.get_global("scale", &stream)?;
    stream.memcpy_htod(&scale.to_le_bytes(), &mut bytes)?;
    // ANCHOR_END: global

    let kernel = module.kernel("spaces")?;
    let picks = stream.clone_htod(&PICKS)?;
    let mut out = stream.alloc_zeros::<i32>(8)?;
    let mut launch = stream.launch_builder(&kernel);
    // SAFETY: both arrays have an integer for each of the 8 threads, and every pick is below 16.
    unsafe { launch.arg(&picks).arg(&mut out).launch(one_block(8)) }?;
    Ok(stream.clone_dtoh(&out)?)
}

/// What [`spaces`] should return.
pub fn spaces_reference(scale: i32) -> Vec<i32> {
    (0..8)
        .rev()
        .map(|t| scale * t * PICKS[t as usize])
        .collect()
}

/// Asks a block how many of its threads are below `limit`, whether all are, and whether any is.
pub fn votes(ctx: &Arc<CudaContext>, threads: u32, limit: u32) -> Result<Vec<i32>> {
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(ctx, book_kernels::COOPERATION, "votes")?;
    let mut answers = stream.clone_htod(&[-1; 3])?;
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&limit).arg(&mut answers);
    // SAFETY: the kernel takes an `unsigned` and three integers to fill.
    unsafe { launch.launch(one_block(threads)) }?;
    Ok(stream.clone_dtoh(&answers)?)
}

/// What [`votes`] should return.
pub fn votes_reference(threads: u32, limit: u32) -> [i32; 3] {
    let below = || (0..threads).map(|t| t < limit);
    [
        below().filter(|&yes| yes).count() as i32,
        below().all(|yes| yes).into(),
        below().any(|yes| yes).into(),
    ]
}

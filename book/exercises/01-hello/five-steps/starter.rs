use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg};
use std::sync::Arc;

pub fn five_steps(stream: &Arc<CudaStream>, cube: &CudaFunction, x: &[f32]) -> Result<Vec<f32>> {
    let input = stream.alloc_zeros::<f32>(x.len())?;
    let mut output = stream.alloc_zeros::<f32>(x.len())?;

    let config = LaunchConfig {
        grid_dim: (x.len() as u32, 1, 1),
        block_dim: (1, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(cube);
    launch.arg(&input).arg(&mut output);
    // SAFETY: the kernel takes two arrays of floats, and each has an element for every thread.
    unsafe { launch.launch(config) }?;

    Ok(stream.clone_dtoh(&output)?)
}

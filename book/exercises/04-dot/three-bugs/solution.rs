use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg};
use std::sync::Arc;

pub fn three_bugs(stream: &Arc<CudaStream>, sum: &CudaFunction, x: &[f32]) -> Result<f32> {
    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (x.len() as u32, 1, 1),
        shared_mem_bytes: size_of_val(x) as u32,
    };
    let input = stream.clone_htod(x)?;
    let mut output = stream.alloc_zeros::<f32>(1)?;

    let mut launch = stream.launch_builder(sum);
    launch.arg(&input).arg(&mut output);
    // SAFETY: the kernel reads a float for each thread, and writes one.
    unsafe { launch.launch(config) }?;
    Ok(stream.clone_dtoh(&output)?[0])
}

use anyhow::Result;
#[allow(unused_imports)]
use cudarc::driver::{sys, CudaFunction, CudaStream, LaunchConfig, PinnedHostSlice, PushKernelArg};
use std::sync::Arc;

#[allow(unused_variables)]
pub fn look_up(
    stream: &Arc<CudaStream>,
    kernel: &CudaFunction,
    table: &mut PinnedHostSlice<u32>,
    picks: &[u32],
) -> Result<Vec<u32>> {
    // Your code goes here.
    Ok(Vec::new())
}

use anyhow::Result;
#[allow(unused_imports)]
use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use std::sync::Arc;

#[allow(unused_variables)]
pub fn gather(
    stream: &Arc<CudaStream>,
    add: &CudaFunction,
    parts: &[CudaSlice<u32>],
) -> Result<Vec<u32>> {
    // Your code goes here.
    Ok(Vec::new())
}

use anyhow::Result;
use cudarc::driver::{CudaSlice, CudaStream, CudaViewMut};
use std::sync::Arc;

/// Queues the kernel on a stream, for all of a view.
pub type Launch<'a> = &'a dyn Fn(&CudaStream, &mut CudaViewMut<u32>) -> Result<()>;

#[allow(unused_variables)]
pub fn pipeline(
    tracks: &mut [(Arc<CudaStream>, CudaSlice<u32>)],
    launch: Launch,
    input: &[u32],
    output: &mut [u32],
) -> Result<()> {
    // Your code goes here.
    Ok(())
}

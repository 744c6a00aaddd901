//! Device arrays that may be empty. A driver may refuse to allocate nothing, so each has room for
//! one value at least, and its length is kept apart.

use std::sync::Arc;

use anyhow::{ensure, Result};
use cudarc::driver::{CudaSlice, CudaStream};

/// Room for `n` values, which start as zeros.
pub fn zeros(stream: &Arc<CudaStream>, n: usize) -> Result<CudaSlice<u32>> {
    Ok(stream.alloc_zeros(n.max(1))?)
}

/// A copy of `values` on the device.
pub fn upload(stream: &Arc<CudaStream>, values: &[u32]) -> Result<CudaSlice<u32>> {
    let values = if values.is_empty() { &[0] } else { values };
    Ok(stream.clone_htod(values)?)
}

/// Waits for the stream, and brings back the first `n` values.
pub fn download(stream: &Arc<CudaStream>, values: &CudaSlice<u32>, n: usize) -> Result<Vec<u32>> {
    Ok(stream.clone_dtoh(&values.slice(..n))?)
}

/// Fails unless a job's input and its output each have room for `n` values.
pub fn check_room(input: &CudaSlice<u32>, output: &CudaSlice<u32>, n: usize) -> Result<()> {
    let room = input.len().min(output.len());
    ensure!(room >= n, "an array holds {room} values, and needs {n}");
    Ok(())
}

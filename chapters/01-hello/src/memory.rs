//! Filling and copying device memory, with no kernel.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::{result, CudaStream, DevicePtrMut};

// ANCHOR: copies
/// Sends `values` up to the device, across to a second buffer, and back.
pub fn round_trip(stream: &Arc<CudaStream>, values: &[f32]) -> Result<Vec<f32>> {
    let first = stream.clone_htod(values)?;
    let mut second = stream.alloc_zeros::<f32>(values.len())?;
    stream.memcpy_dtod(&first, &mut second)?;
    Ok(stream.clone_dtoh(&second)?)
}
// ANCHOR_END: copies

// ANCHOR: memset
/// Sets every byte of four integers to 1, and then clears the last two integers.
pub fn fill(stream: &Arc<CudaStream>) -> Result<Vec<u32>> {
    let mut words = stream.alloc_zeros::<u32>(4)?;
    let bytes = words.num_bytes();
    {
        let (address, _in_use) = words.device_ptr_mut(stream);
        // SAFETY: `address` starts `bytes` bytes of device memory, and any bytes make a `u32`.
        unsafe { result::memset_d8_async(address, 1, bytes, stream.cu_stream()) }?;
    }
    stream.memset_zeros(&mut words.slice_mut(2..))?;
    Ok(stream.clone_dtoh(&words)?)
}
// ANCHOR_END: memset

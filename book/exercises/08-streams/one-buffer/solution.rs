use anyhow::Result;
use cudarc::driver::{CudaSlice, CudaStream};
use std::sync::Arc;

pub type Add<'a> = &'a mut dyn FnMut(&CudaStream, &CudaSlice<u32>) -> Result<()>;

pub fn one_buffer(
    [copier, computer]: &[Arc<CudaStream>; 2],
    buffer: &mut CudaSlice<u32>,
    batches: &[&[u32]],
    add: Add,
) -> Result<()> {
    for &batch in batches {
        copier.memcpy_htod(batch, buffer)?;
        computer.wait(&copier.record_event(None)?)?;
        add(computer, buffer)?;
        copier.wait(&computer.record_event(None)?)?;
    }
    Ok(computer.synchronize()?)
}

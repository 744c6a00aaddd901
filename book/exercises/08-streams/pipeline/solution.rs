use anyhow::Result;
use cudarc::driver::{CudaSlice, CudaStream, CudaViewMut};
use std::sync::Arc;

/// Queues the kernel on a stream, for all of a view.
pub type Launch<'a> = &'a dyn Fn(&CudaStream, &mut CudaViewMut<u32>) -> Result<()>;

pub fn pipeline(
    tracks: &mut [(Arc<CudaStream>, CudaSlice<u32>)],
    launch: Launch,
    input: &[u32],
    output: &mut [u32],
) -> Result<()> {
    let len = tracks[0].1.len();
    for (i, (from, to)) in input.chunks(len).zip(output.chunks_mut(len)).enumerate() {
        let (stream, buffer) = &mut tracks[i % tracks.len()];
        let mut chunk = buffer.slice_mut(..from.len());
        stream.memcpy_htod(from, &mut chunk)?;
        launch(stream, &mut chunk)?;
        stream.memcpy_dtoh(&chunk, to)?;
    }
    for (stream, _) in tracks {
        stream.synchronize()?;
    }
    Ok(())
}

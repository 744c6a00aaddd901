use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PinnedHostSlice, PushKernelArg};

pub fn batches(
    stream: &CudaStream,
    triple: &CudaFunction,
    (memory, address): (&mut PinnedHostSlice<u32>, u64),
    batches: &[Vec<u32>],
) -> Result<Vec<u32>> {
    let mut results = Vec::new();
    for batch in batches {
        let n = batch.len();
        memory.as_mut_slice()?[..n].copy_from_slice(batch);
        let mut launch = stream.launch_builder(triple);
        launch.arg(&address).arg(&n);
        // SAFETY: there are `n` values at `address`, and the kernel guards its index.
        unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;
        stream.synchronize()?;
        results.extend_from_slice(&memory.as_slice()?[..n]);
    }
    Ok(results)
}

use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use std::sync::Arc;

pub fn gather(
    stream: &Arc<CudaStream>,
    add: &CudaFunction,
    parts: &[CudaSlice<u32>],
) -> Result<Vec<u32>> {
    let n = parts[0].len();
    let mut totals = stream.alloc_zeros::<u32>(n)?;
    let mut here = stream.alloc_zeros::<u32>(n)?;
    for part in parts {
        stream.memcpy_dtod(part, &mut here)?;
        let mut launch = stream.launch_builder(add);
        launch.arg(&here).arg(&mut totals).arg(&n);
        // SAFETY: both arrays have `n` values, and are on the kernel's own device.
        unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;
    }
    Ok(stream.clone_dtoh(&totals)?)
}

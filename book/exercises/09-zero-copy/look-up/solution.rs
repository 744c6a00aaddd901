use anyhow::Result;
use cudarc::driver::{sys, CudaFunction, CudaStream, LaunchConfig, PinnedHostSlice, PushKernelArg};
use std::sync::Arc;

pub fn look_up(
    stream: &Arc<CudaStream>,
    kernel: &CudaFunction,
    table: &mut PinnedHostSlice<u32>,
    picks: &[u32],
) -> Result<Vec<u32>> {
    let (mut address, pointer) = (0, table.as_mut_ptr()?.cast());
    // SAFETY: `pointer` is the start of a live, mapped allocation.
    unsafe { sys::cuMemHostGetDevicePointer_v2(&mut address, pointer, 0) }.result()?;

    let n = picks.len();
    let picks = stream.clone_htod(picks)?;
    let mut found = stream.alloc_zeros::<u32>(n)?;
    let mut launch = stream.launch_builder(kernel);
    launch.arg(&address).arg(&picks).arg(&n).arg(&mut found);
    // SAFETY: every pick is in the table, which is borrowed until the download has waited.
    unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;
    Ok(stream.clone_dtoh(&found)?)
}

use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg};
use std::sync::Arc;

pub fn shares(devices: &[(Arc<CudaStream>, CudaFunction)], values: &[u32]) -> Result<u64> {
    let each = values.len() / devices.len();
    let mut totals = Vec::new();
    for (i, (stream, sum)) in devices.iter().enumerate() {
        let share = &values[i * each..(i + 1) * each];
        let (n, share) = (share.len(), stream.clone_htod(share)?);
        let mut total = stream.alloc_zeros::<u64>(1)?;
        let mut launch = stream.launch_builder(sum);
        launch.arg(&share).arg(&n).arg(&mut total);
        // SAFETY: the kernel reads `n` values and adds to one total, all on its own device.
        unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;
        totals.push((stream, total));
    }
    let mut all = 0;
    for (stream, total) in totals {
        all += stream.clone_dtoh(&total)?[0];
    }
    Ok(all)
}

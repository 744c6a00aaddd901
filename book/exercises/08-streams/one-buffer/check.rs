use anyhow::Result;
use cudarc::driver::{sys, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use std::sync::Arc;

use crate::{compare::same, counts::host_has_not_waited, verdict::fail, Lab};

type Add<'a> = &'a mut dyn FnMut(&CudaStream, &CudaSlice<u32>) -> Result<()>;
pub type Answer = fn(&[Arc<CudaStream>; 2], &mut CudaSlice<u32>, &[&[u32]], Add) -> Result<()>;

pub fn check(lab: &mut Lab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("add")?;
    // SAFETY: ordering the streams is the exercise, and the emulator checks it.
    unsafe { lab.ctx.disable_event_tracking() };
    let streams = [lab.ctx.new_stream()?, lab.ctx.new_stream()?];
    for (batches, n) in [(1, 4), (2, 4), (5, 1), (7, 1100)] {
        let (mut buffer, mut totals) = (lab.output(n)?, lab.upload(&vec![0u32; n])?);
        lab.case(format!("{batches} batch(es) of {n}"))?;
        let values = lab.words(batches * n, 1..=9999);
        let pinned = lab.pin(&values)?;
        let mut is_first = true;
        let mut add = |stream: &CudaStream, batch: &CudaSlice<u32>| {
            host_has_not_waited()?;
            // Only once, since a second look would make the emulator run what is queued.
            let idle = std::mem::take(&mut is_first) && is_idle(&streams[0]);
            if idle || stream.cu_stream() != streams[1].cu_stream() {
                let rule = "Queue the uploads on `copier` and the kernels on `computer`";
                return fail(
                    "waited",
                    format!("{rule}, and let the host wait for neither."),
                );
            }
            let mut launch = stream.launch_builder(&kernel);
            launch.arg(batch).arg(&mut totals).arg(&n);
            // SAFETY: the kernel takes two arrays of `n` values, and `n`.
            unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;
            Ok(())
        };
        let slices: Vec<&[u32]> = pinned.as_slice()?.chunks(n).collect();
        let returned = answer(&streams, &mut buffer, &slices, &mut add);
        lab.ctx.synchronize()?;
        returned?;
        let expected: Vec<u32> = (0..n)
            .map(|i| values[i..].iter().step_by(n).sum())
            .collect();
        same("totals", &lab.download(&totals)?, &expected)?;
    }
    Ok(())
}

fn is_idle(stream: &CudaStream) -> bool {
    // SAFETY: the stream is live.
    unsafe { sys::cuStreamQuery(stream.cu_stream()) }
        .result()
        .is_ok()
}

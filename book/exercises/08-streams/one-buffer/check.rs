use anyhow::Result;
use cudarc::driver::{CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use std::sync::Arc;

use crate::{compare::same, evidence::Evidence, launch::Arg, verdict::fail, HostLab};

type Add<'a> = &'a mut dyn FnMut(&CudaStream, &CudaSlice<u32>) -> Result<()>;
pub type Answer = fn(&[Arc<CudaStream>; 2], &mut CudaSlice<u32>, &[&[u32]], Add) -> Result<()>;

const JOBS: &str = "Queue the uploads on `copier`, and the kernels on `computer`.";

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("add")?;
    // SAFETY: ordering the streams is the exercise, and the emulator checks it.
    unsafe { lab.ctx.disable_event_tracking() };
    let streams = [lab.ctx.new_stream()?, lab.ctx.new_stream()?];
    for (batches, n) in [(1, 4), (2, 4), (5, 1), (7, 1100)] {
        let (mut buffer, totals) = (lab.output(n)?, lab.upload(&vec![0u32; n])?);
        lab.case(format!("{batches} batch(es) of {n}"))?;
        let values = lab.words(batches * n, 1..=9999);
        let pinned = lab.pin(&values)?;
        let the_buffer = buffer.encode();
        let mut add = |stream: &CudaStream, batch: &CudaSlice<u32>| {
            if stream.cu_stream() != streams[1].cu_stream() {
                return fail("count", JOBS);
            }
            if batch.encode() != the_buffer {
                return fail(
                    "count",
                    "Every batch is to go through `buffer`, and through no other.",
                );
            }
            let mut launch = stream.launch_builder(&kernel);
            launch.arg(batch).arg(&totals).arg(&n);
            // SAFETY: the kernel takes two arrays of `n` values, and `n`.
            unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;
            Ok(())
        };
        let slices: Vec<&[u32]> = pinned.as_slice()?.chunks(n).collect();
        let (found, evidence) = Evidence::of(|| {
            let returned = answer(&streams, &mut buffer, &slices, &mut add);
            lab.ctx.synchronize()?;
            returned?;
            lab.download(&totals)
        })?;
        let expected: Vec<u32> = (0..n)
            .map(|i| values[i..].iter().step_by(n).sum())
            .collect();
        same("totals", &found, &expected)?;
        evidence.kernel_did_the_work(&values, &expected)?;
        evidence.queued_before_waiting(|_| true)?;
        let is_copier = |stream| evidence.launches().all(|(work, _)| work.stream != stream);
        if !(evidence.uploads()).all(|(work, _)| work.stream > 0 && is_copier(work.stream)) {
            return fail("count", JOBS);
        }
    }
    Ok(())
}

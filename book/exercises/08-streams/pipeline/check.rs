use anyhow::Result;
use cudarc::driver::{CudaSlice, CudaStream, CudaViewMut, LaunchConfig, PushKernelArg};
use std::{collections::BTreeMap, sync::Arc};

use crate::{
    compare::{same, Poison},
    evidence::Evidence,
    verdict::too_costly,
    HostLab,
};

type Track = (Arc<CudaStream>, CudaSlice<u32>);
type Launch<'a> = &'a dyn Fn(&CudaStream, &mut CudaViewMut<u32>) -> Result<()>;
pub type Answer = fn(&mut [Track], Launch, &[u32], &mut [u32]) -> Result<()>;

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("triple")?;
    // SAFETY: ordering the streams is the exercise, and the emulator checks it.
    unsafe { lab.ctx.disable_event_tracking() };
    let sizes = [
        (16, 4, 2),
        (18, 4, 2),
        (3, 4, 2),
        (0, 4, 2),
        (7, 1, 3),
        (60, 5, 4),
        (9001, 1100, 3),
    ];
    for (n, len, streams) in sizes {
        let track = |_| Ok((lab.ctx.new_stream()?, lab.output(len)?));
        let mut tracks = (0..streams).map(track).collect::<Result<Vec<Track>>>()?;
        lab.case(format!(
            "{n} values, in chunks of {len}, on {streams} tracks"
        ))?;
        let values = lab.words(n + 1, 1..=9999);
        let (input, mut output) = (lab.pin(&values)?, lab.pin(&vec![u32::POISON; n + 1])?);

        let launch = |stream: &CudaStream, chunk: &mut CudaViewMut<u32>| {
            let n = chunk.len();
            let config = LaunchConfig::for_num_elems(n as u32);
            // SAFETY: the kernel takes `n` values and `n`.
            unsafe {
                stream
                    .launch_builder(&kernel)
                    .arg(chunk)
                    .arg(&n)
                    .launch(config)
            }?;
            Ok(())
        };
        let output = &mut output.as_mut_slice()?[..n];
        let input = &input.as_slice()?[..n];
        let called = Evidence::of(|| answer(&mut tracks, &launch, input, output));
        // What had arrived by then, and not what has after our own wait.
        let found = output.to_vec();
        lab.ctx.synchronize()?;
        let ((), evidence) = called?;

        let tripled: Vec<u32> = input.iter().map(|x| 3 * x).collect();
        same("output", &found, &tripled)?;
        evidence.kernel_did_the_work(input, &tripled)?;
        evidence.queued_before_waiting(|_| true)?;
        tracks_share(&evidence, n.div_ceil(len).div_ceil(streams) * len)?;
        if n > len && !evidence.anything_overlaps() {
            return too_costly(
                "the tracks wait for each other, so no kernel can overlap with a copy. Each track \
                 has its own buffer, and needs no event.",
            );
        }
    }
    Ok(())
}

/// No stream may take more than `fair` values through any stage. The order of queueing is free.
fn tracks_share(evidence: &Evidence, fair: usize) -> Result<()> {
    let (mut uploads, mut downloads) = (BTreeMap::new(), BTreeMap::new());
    for (work, bytes) in evidence.uploads() {
        *uploads.entry(work.stream).or_default() += bytes / 4;
    }
    for (work, _, bytes) in evidence.downloads() {
        *downloads.entry(work.stream).or_default() += bytes / 4;
    }
    let kernels = evidence.loads_by(|work| work.stream);
    let stages = [
        ("tripled", kernels),
        ("uploaded", uploads),
        ("downloaded", downloads),
    ];
    for (verb, by_stream) in stages {
        if let Some(most) = by_stream.into_values().max().filter(|&most| most > fair) {
            return too_costly(format!(
                "the tracks are not sharing the chunks.\nOne stream {verb} {most} values, and an \
                 even share is {fair} at most."
            ));
        }
    }
    Ok(())
}

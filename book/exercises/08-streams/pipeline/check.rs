use anyhow::Result;
use cudarc::driver::{CudaSlice, CudaStream, CudaViewMut, LaunchConfig, PushKernelArg};
use std::{cell::RefCell, sync::Arc};

use crate::{
    compare::{same, Poison},
    counts::{host_has_not_waited, kernel_ran},
    verdict::fail,
    Lab,
};

type Track = (Arc<CudaStream>, CudaSlice<u32>);
type Launch<'a> = &'a dyn Fn(&CudaStream, &mut CudaViewMut<u32>) -> Result<()>;
pub type Answer = fn(&mut [Track], Launch, &[u32], &mut [u32]) -> Result<()>;

pub fn check(lab: &mut Lab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("triple")?;
    // SAFETY: ordering the streams is the exercise, and the emulator checks it.
    unsafe { lab.ctx.disable_event_tracking() };
    let sizes = [
        (16, 4, 2),
        (18, 4, 2),
        (3, 4, 2),
        (0, 4, 2),
        (7, 1, 3),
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

        let used = RefCell::new(Vec::new());
        let launch = |stream: &CudaStream, chunk: &mut CudaViewMut<u32>| {
            host_has_not_waited()?;
            used.borrow_mut().push(stream.cu_stream());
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
        let returned = answer(&mut tracks, &launch, &input.as_slice()?[..n], output);
        // What had arrived by then, and not what has after our own wait.
        let found = output.to_vec();
        lab.ctx.synchronize()?;
        returned?;

        let tripled: Vec<u32> = values[..n].iter().map(|x| 3 * x).collect();
        same("output", &found, &tripled)?;
        kernel_ran(n.div_ceil(len))?;
        let repeats = |round: &[_]| (1..round.len()).any(|i| round[..i].contains(&round[i]));
        if used.borrow().chunks(streams).any(repeats) {
            let message =
                "The numbers are right, but a track had two chunks before another had one.";
            return fail("count", message);
        }
    }
    Ok(())
}

//! Timing work on the device and on the host.

use std::time::Instant;

use anyhow::Result;
use cudarc::driver::sys::CUevent_flags;
use cudarc::driver::{CudaContext, CudaStream};

use crate::device::is_emulated;

const REPEATS: usize = 5;

/// How long something took, and whether the emulator had a part in it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Time {
    /// Milliseconds.
    pub ms: f64,
    /// An emulated time says nothing about a GPU's, and a report labels it so.
    pub emulated: bool,
}

/// Times what `work` puts on `stream`, between two events.
///
/// A GPU's first launch also loads the kernel, so there `work` runs once untimed, and the result
/// is the median of five more runs. **`work` must give the same result each time**: clear any
/// totals inside it. The emulator has nothing to warm up and runs it once.
pub fn time(stream: &CudaStream, mut work: impl FnMut() -> Result<()>) -> Result<Time> {
    let first = time_once(stream, &mut work)?;
    if first.emulated {
        return Ok(first);
    }
    let times = (0..REPEATS).map(|_| time_once(stream, &mut work));
    let mut times = times.collect::<Result<Vec<_>>>()?;
    times.sort_by(|a, b| a.ms.total_cmp(&b.ms));
    Ok(times[REPEATS / 2])
}

/// Like [`time`], for work that cannot be repeated: one run, with no warm-up.
pub fn time_once(stream: &CudaStream, work: impl FnOnce() -> Result<()>) -> Result<Time> {
    let ctx = stream.context();
    // cudarc's events keep no time unless they are given a flag.
    let event = || ctx.new_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
    let (start, end) = (event()?, event()?);
    start.record(stream)?;
    work()?;
    end.record(stream)?;
    let ms = start.elapsed_ms(&end)?.into();
    Ok(Time {
        ms,
        emulated: is_emulated(ctx)?,
    })
}

/// Times one run of work that uses both host and device, by the host's clock, until the device
/// has finished it.
pub fn time_wall<T>(ctx: &CudaContext, work: impl FnOnce() -> Result<T>) -> Result<(T, Time)> {
    ctx.synchronize()?;
    let (result, time) = time_cpu(|| {
        let result = work()?;
        ctx.synchronize()?;
        anyhow::Ok(result)
    });
    Ok((
        result?,
        Time {
            emulated: is_emulated(ctx)?,
            ..time
        },
    ))
}

/// Like [`time_wall`], but warmed up and repeated as [`time`] is. It returns the result of the
/// run whose time it returns.
pub fn time_wall_median<T>(
    ctx: &CudaContext,
    mut work: impl FnMut() -> Result<T>,
) -> Result<(T, Time)> {
    let first = time_wall(ctx, &mut work)?;
    if first.1.emulated {
        return Ok(first);
    }
    let runs = (0..REPEATS).map(|_| time_wall(ctx, &mut work));
    let mut runs = runs.collect::<Result<Vec<_>>>()?;
    runs.sort_by(|a, b| a.1.ms.total_cmp(&b.1.ms));
    Ok(runs.swap_remove(REPEATS / 2))
}

/// Times one run of work that uses the CPU alone.
pub fn time_cpu<T>(work: impl FnOnce() -> T) -> (T, Time) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let ms = start.elapsed().as_secs_f64() * 1e3;
    (
        result,
        Time {
            ms,
            emulated: false,
        },
    )
}

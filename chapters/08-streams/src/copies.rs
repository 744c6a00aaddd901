//! Timing plain copies, from and to two kinds of host memory.

use std::sync::Arc;

use anyhow::Result;
use book_lab::{random, same, Device, Report, Time};
use cudarc::driver::{CudaContext, CudaStream, PinnedHostSlice};

use crate::settings::Settings;

/// The kind of host memory that a copy uses.
#[derive(Clone, Copy, Debug)]
pub enum Memory {
    Pageable,
    Pinned,
}

/// Up to the device, or down from it.
#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Up,
    Down,
}

// ANCHOR: pinned
/// Pinned memory that starts with a copy of `data`. It holds one value at least, because the
/// driver refuses an allocation of no bytes.
pub fn pin(ctx: &Arc<CudaContext>, data: &[u32]) -> Result<PinnedHostSlice<u32>> {
    // SAFETY: every value is written below, before any is read.
    let mut pinned = unsafe { ctx.alloc_pinned_with_flags(data.len().max(1), 0) }?;
    let (used, spare) = pinned.as_mut_slice()?.split_at_mut(data.len());
    used.copy_from_slice(data);
    spare.fill(0);
    Ok(pinned)
}
// ANCHOR_END: pinned

/// Copies `data` `times` times. Returns what arrived, and how long all the copies took.
pub fn run(
    stream: &Arc<CudaStream>,
    (memory, direction): (Memory, Direction),
    data: &[u32],
    times: u32,
) -> Result<(Vec<u32>, Time)> {
    // Where a copy is to land, every value starts out wrong.
    let wrong: Vec<u32> = data.iter().map(|value| !value).collect();
    let (on_host, on_device) = match direction {
        Direction::Up => (data, &wrong[..]),
        Direction::Down => (&wrong[..], data),
    };
    let (mut pageable, mut pinned);
    let host = match memory {
        Memory::Pageable => {
            pageable = on_host.to_vec();
            &mut pageable[..]
        }
        Memory::Pinned => {
            pinned = pin(stream.context(), on_host)?;
            &mut pinned.as_mut_slice()?[..data.len()]
        }
    };
    // The driver may refuse to allocate nothing.
    let mut buffer = stream.alloc_zeros::<u32>(data.len().max(1))?;
    let mut device = buffer.slice_mut(..data.len());
    stream.memcpy_htod(on_device, &mut device)?;

    // ANCHOR: copies
    // `host` is a `&mut [u32]`, whichever kind of memory it points into.
    let time = book_lab::time_once(stream, || {
        for _ in 0..times {
            match direction {
                Direction::Up => stream.memcpy_htod(&*host, &mut device)?,
                Direction::Down => stream.memcpy_dtoh(&device, &mut *host)?,
            }
        }
        Ok(())
    })?;
    // ANCHOR_END: copies

    let arrived = match direction {
        Direction::Up => stream.clone_dtoh(&device)?,
        Direction::Down => host.to_vec(),
    };
    Ok((arrived, time))
}

/// Times one kind of copy on random data, and checks and reports it.
pub fn lesson(
    name: &str,
    how: (Memory, Direction),
    settings: &Settings,
    device: &Device,
    report: &mut Report,
) -> Result<()> {
    let data = random::words(settings.seed, settings.size);
    let (arrived, time) = run(&device.ctx.default_stream(), how, &data, settings.copies)?;
    let row = report.ran(name, time, same(&arrived, &data));
    row.bytes(settings.copied_bytes());
    Ok(())
}

//! Uploading pageable memory at nearly the speed of pinned memory.
//!
//! The driver stages a pageable copy through pinned buffers, on the calling thread. One core
//! cannot fill the bus, so this does the same on several.

use std::sync::Arc;
use std::thread;

use anyhow::{ensure, Result};
use book_lab::{random, same, Device, Report};
use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    result, CudaContext, CudaEvent, CudaSlice, CudaStream, DevicePtrMut, PinnedHostSlice,
};

use crate::settings::Settings;

/// The values in each pinned buffer: 1 MiB.
pub const PIECE: usize = 1 << 18;

/// One worker for each core, but two at least and twelve at most.
pub fn workers() -> usize {
    thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 12))
}

// ANCHOR: worker
/// One thread's stream and its two buffers. A buffer's event marks the end of its last copy.
struct Worker {
    stream: Arc<CudaStream>,
    buffers: [(PinnedHostSlice<u32>, CudaEvent); 2],
}

impl Worker {
    /// # Safety
    /// `to` must have room for `share`, and nothing else may use that room meanwhile.
    unsafe fn upload(&mut self, share: &[u32], mut to: CUdeviceptr) -> Result<()> {
        for (turn, piece) in share.chunks(self.buffers[0].0.len()).enumerate() {
            let (buffer, copied) = &mut self.buffers[turn % 2];
            // The other buffer's copy keeps the bus busy while we wait for this one, and refill it.
            copied.synchronize()?;
            let staged = &mut buffer.as_mut_slice()?[..piece.len()];
            staged.copy_from_slice(piece);
            // SAFETY: the caller vouches for `to`, and `copied` protects the buffer.
            unsafe { result::memcpy_htod_async(to, staged, self.stream.cu_stream()) }?;
            copied.record(&self.stream)?;
            to += size_of_val(piece) as u64;
        }
        Ok(self.stream.synchronize()?)
    }
}
// ANCHOR_END: worker

/// Pinning is slow, so make one of these and keep it.
pub struct Stager(Vec<Worker>);

impl Stager {
    /// Makes `workers` workers, each with two pinned buffers of `piece` values.
    pub fn new(ctx: &Arc<CudaContext>, workers: usize, piece: usize) -> Result<Self> {
        ensure!(
            workers > 0 && piece > 0,
            "staging needs at least one worker, and one value in a buffer"
        );
        let buffer = || {
            // SAFETY: a worker copies out only the values that it has just written.
            let pinned = unsafe { ctx.alloc_pinned_with_flags(piece, 0) }?;
            anyhow::Ok((pinned, ctx.new_event(None)?))
        };
        let worker = |_| {
            Ok(Worker {
                stream: ctx.new_stream()?,
                buffers: [buffer()?, buffer()?],
            })
        };
        Ok(Self((0..workers).map(worker).collect::<Result<_>>()?))
    }

    // ANCHOR: upload
    /// Copies `from` to the start of `to`, and waits until it is there.
    pub fn upload(&mut self, from: &[u32], to: &mut CudaSlice<u32>) -> Result<()> {
        ensure!(from.len() <= to.len(), "the device's buffer is too short");
        let stream = to.stream().clone();
        let (address, _in_use) = to.device_ptr_mut(&stream);
        // The workers' streams know nothing of earlier work on `to`, so let that finish.
        stream.synchronize()?;

        let share_len = from.len().div_ceil(self.0.len()).max(1);
        thread::scope(|scope| {
            let mut threads = Vec::new();
            for (i, (worker, share)) in self.0.iter_mut().zip(from.chunks(share_len)).enumerate() {
                let to = address + (i * share_len * size_of::<u32>()) as u64;
                // SAFETY: the shares do not overlap, and `to` is borrowed until all have ended.
                threads.push(scope.spawn(move || unsafe { worker.upload(share, to) }));
            }
            let mut threads = threads.into_iter();
            threads.try_for_each(|thread| thread.join().expect("a worker panicked"))
        })
    }
    // ANCHOR_END: upload
}

/// Times staged uploads of random data, and checks and reports them.
pub fn lesson(name: &str, settings: &Settings, device: &Device, report: &mut Report) -> Result<()> {
    let data = random::words(settings.seed, settings.size);
    let stream = device.ctx.default_stream();
    let mut on_device = stream.alloc_zeros(data.len().max(1))?;
    let mut stager = Stager::new(&device.ctx, workers(), PIECE)?;
    let ((), time) = book_lab::time_wall(&device.ctx, || {
        (0..settings.copies).try_for_each(|_| stager.upload(&data, &mut on_device))
    })?;
    let arrived = stream.clone_dtoh(&on_device.slice(..data.len()))?;
    let row = report.ran(name, time, same(&arrived, &data));
    row.bytes(settings.copied_bytes());
    Ok(())
}

//! Counting an input of any length, a chunk at a time.
//!
//! Each worker thread has its own buffers and its own stream. While one reads, the chunks of
//! the others are being copied and counted. A histogram does not care in which order.

use std::io::{ErrorKind, Read};
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::{Context, Result};
use cudarc::driver::CudaContext;

use crate::counter::{download, Counter};
use crate::{reference, Counts};

/// The size of a worker's two buffers: one pinned, one on the device.
pub const CHUNK: usize = 4 << 20;

/// One worker for each core, but two at least, so that there is something to overlap.
pub fn workers() -> usize {
    thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 8))
}

// ANCHOR: count
/// Reads `input` to its end, and returns a histogram for each method: a kernel, or `None` for
/// the CPU. Put `None` last, so that the CPU counts a chunk while the device does.
pub fn count(
    ctx: &Arc<CudaContext>,
    input: impl Read + Send,
    methods: &[Option<Counter>],
    workers: usize,
) -> Result<Vec<Counts>> {
    let input = Mutex::new(Some(input));
    let mut totals = vec![[0; 256]; methods.len()];
    thread::scope(|scope| {
        let spawn = |_| scope.spawn(|| work(ctx, &input, methods));
        for worker in (0..workers).map(spawn).collect::<Vec<_>>() {
            let shares = worker.join().expect("a worker panicked")?;
            for (total, share) in totals.iter_mut().zip(&shares) {
                add(total, share);
            }
        }
        Ok(totals)
    })
}
// ANCHOR_END: count

// ANCHOR: work
/// One worker: counts chunks until the input ends, and returns its histogram for each method.
fn work(
    ctx: &Arc<CudaContext>,
    input: &Mutex<Option<impl Read>>,
    methods: &[Option<Counter>],
) -> Result<Vec<Counts>> {
    let stream = ctx.new_stream()?;
    // SAFETY: only bytes that `next_chunk` has written are read. The flags are 0 because
    // `alloc_pinned` gives write-combined memory, which the CPU reads very slowly.
    let mut pinned = unsafe { ctx.alloc_pinned_with_flags::<u8>(CHUNK, 0) }?;
    let mut chunk = stream.alloc_zeros::<u8>(CHUNK)?;
    let mut on_device = Vec::new();
    for _ in methods {
        on_device.push(stream.alloc_zeros::<u64>(256)?);
    }
    let mut totals = vec![[0; 256]; methods.len()];

    while let Some(bytes) = next_chunk(input, pinned.as_mut_slice()?)? {
        // The memory is pinned, so this returns as soon as the copy is queued.
        if methods.iter().any(Option::is_some) {
            stream.memcpy_htod(bytes, &mut chunk)?;
        }
        for (i, method) in methods.iter().enumerate() {
            match method {
                Some(kernel) => {
                    kernel.add(&stream, &chunk.slice(..bytes.len()), &mut on_device[i])?
                }
                None => add(&mut totals[i], &reference(bytes)),
            }
        }
        // The next chunk must not overwrite this one until the copy has read it.
        stream.synchronize()?;
    }

    for (total, counts) in totals.iter_mut().zip(&on_device) {
        add(total, &download(&stream, counts)?);
    }
    Ok(totals)
}
// ANCHOR_END: work

/// Fills `buffer`, unless the input ends first. Its end, or an error, ends it for every worker.
fn next_chunk<'a>(
    input: &Mutex<Option<impl Read>>,
    buffer: &'a mut [u8],
) -> Result<Option<&'a [u8]>> {
    let mut input = input.lock().expect("a worker panicked");
    let mut len = 0;
    while let Some(reader) = input.as_mut().filter(|_| len < buffer.len()) {
        match reader.read(&mut buffer[len..]) {
            Ok(0) => *input = None,
            Ok(read) => len += read,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => {
                *input = None;
                return Err(error).context("cannot read the input");
            }
        }
    }
    Ok((len > 0).then_some(&buffer[..len]))
}

/// Adds one histogram into another.
fn add(total: &mut Counts, share: &Counts) {
    for (total, share) in total.iter_mut().zip(share) {
        *total += share;
    }
}

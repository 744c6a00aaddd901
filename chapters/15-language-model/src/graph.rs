//! Recording a stream's work as a graph.

use std::sync::Arc;

use anyhow::{Context, Result};
use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, CudaGraph, CudaStream};

// ANCHOR: untracked
/// A stream that can be captured. Allocate the graph's buffers through it.
///
/// # Safety
///
/// Nothing orders another stream's use of those buffers, so use them on this one alone.
pub unsafe fn untracked_stream(ctx: &CudaContext) -> Result<Arc<CudaStream>> {
    // A second handle to the same context, so that the rest of the program keeps its tracking.
    let ctx = CudaContext::new(ctx.ordinal())?;
    // SAFETY: the caller keeps to one stream, which runs its work in order.
    unsafe { ctx.disable_event_tracking() };
    Ok(ctx.new_stream()?)
}
// ANCHOR_END: untracked

// ANCHOR: capture
/// Records what `work` queues on `stream`, and runs none of it.
pub fn capture(stream: &Arc<CudaStream>, work: impl FnOnce() -> Result<()>) -> Result<CudaGraph> {
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    let queued = work();
    // Even after an error, or the stream would go on capturing.
    let graph = stream.end_capture(CUgraphInstantiate_flags(0));
    queued?;
    graph?.context("nothing was captured")
}
// ANCHOR_END: capture

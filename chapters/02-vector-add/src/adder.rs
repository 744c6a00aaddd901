//! The host's side of the addition kernels, which all take the same arguments.

use std::marker::PhantomData;
use std::sync::Arc;

use anyhow::{ensure, Result};
use book_lab::Real;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaStream, CudaView, CudaViewMut, LaunchConfig, PushKernelArg,
};

use crate::grid::Limits;
use crate::Method;

// ANCHOR: grid
/// The grid on which `method` adds `n` elements of type `T`, or the reason why it cannot.
pub fn grid<T>(method: Method, n: usize, threads: u32, limits: Limits) -> Result<LaunchConfig> {
    let threads = threads as usize;
    match method {
        Method::Blocks => limits.exactly(n, 1),
        Method::Threads => limits.exactly(1, n.max(1)),
        Method::Grid => limits.exactly(n.div_ceil(threads.max(1)), threads),
        Method::Stride | Method::Chunks => limits.clamped(n.min(limits.threads_at_once), threads),
        Method::Tuned => limits.clamped(n.div_ceil(16 / size_of::<T>()), threads),
    }
}
// ANCHOR_END: grid

// ANCHOR: adder
/// A loaded kernel that adds vectors of `T`.
pub struct Adder<T> {
    kernel: CudaFunction,
    method: Method,
    threads: u32,
    limits: Limits,
    /// Holds nothing, but keeps a kernel for floats from being given doubles.
    element: PhantomData<T>,
}

impl<T: Real> Adder<T> {
    /// Loads a method's kernel. `Blocks` and `Threads` have no use for `threads`.
    pub fn new(ctx: &Arc<CudaContext>, method: Method, threads: u32) -> Result<Self> {
        let name = match method {
            Method::Blocks => T::choose("add_blocks_f32", "add_blocks_f64"),
            Method::Threads => T::choose("add_threads_f32", "add_threads_f64"),
            Method::Grid => T::choose("add_grid_f32", "add_grid_f64"),
            Method::Stride => T::choose("add_stride_f32", "add_stride_f64"),
            Method::Chunks => T::choose("add_chunks_f32", "add_chunks_f64"),
            Method::Tuned => T::choose("add_tuned_f32", "add_tuned_f64"),
        };
        let limits = Limits::of(ctx)?;
        // Check the block's size now, so that a bad one fails here and not at the first launch.
        limits.exactly(1, threads as usize)?;
        Ok(Self {
            kernel: book_lab::kernel(ctx, book_kernels::VECTOR_ADD, name)?,
            method,
            threads,
            limits,
            element: PhantomData,
        })
    }

    /// The grid for `n` elements, or the reason why this method cannot add so many.
    pub fn config(&self, n: usize) -> Result<LaunchConfig> {
        grid::<T>(self.method, n, self.threads, self.limits)
    }

    /// Queues a launch that sets `c` to `a + b`.
    pub fn add(
        &self,
        stream: &CudaStream,
        a: &CudaView<T>,
        b: &CudaView<T>,
        c: &mut CudaViewMut<T>,
    ) -> Result<()> {
        let n = c.len();
        ensure!(a.len() == n && b.len() == n, "the vectors' lengths differ");
        let config = self.config(n)?;
        let mut launch = stream.launch_builder(&self.kernel);
        launch.arg(a).arg(b).arg(c).arg(&n);
        // SAFETY: the kernel was built for `T`, and touches `n` elements of each array.
        unsafe { launch.launch(config) }?;
        Ok(())
    }
}
// ANCHOR_END: adder

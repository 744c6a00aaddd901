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

/// A loaded kernel that adds vectors of `T`.
pub struct Adder<T> {
    kernel: CudaFunction,
    method: Method,
    threads: usize,
    limits: Limits,
    element: PhantomData<T>,
}

impl<T: Real> Adder<T> {
    /// Loads a method's kernel. `Blocks` and `Threads` have no use for `threads`.
    pub fn new(ctx: &Arc<CudaContext>, method: Method, threads: u32) -> Result<Self> {
        let name = format!("add_{method:?}_{}", T::NAME).to_lowercase();
        let limits = Limits::of(ctx)?;
        limits.exactly(1, threads as usize)?;
        Ok(Self {
            kernel: book_lab::kernel(ctx, book_kernels::VECTOR_ADD, &name)?,
            method,
            threads: threads as usize,
            limits,
            element: PhantomData,
        })
    }

    // ANCHOR: config
    /// The grid for `n` elements, or the reason why this method cannot add so many.
    pub fn config(&self, n: usize) -> Result<LaunchConfig> {
        let (limits, threads) = (self.limits, self.threads);
        match self.method {
            Method::Blocks => limits.exactly(n, 1),
            Method::Threads => limits.exactly(1, n.max(1)),
            Method::Grid => limits.exactly(n.div_ceil(threads), threads),
            Method::Stride | Method::Chunks => {
                limits.clamped(n.min(limits.threads_at_once), threads)
            }
            Method::Tuned => limits.clamped(n.div_ceil(16 / size_of::<T>()), threads),
        }
    }
    // ANCHOR_END: config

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

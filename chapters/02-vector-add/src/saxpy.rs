//! SAXPY: `y = alpha * x + y`, in single precision.

use std::sync::Arc;

use anyhow::{ensure, Result};
use cudarc::driver::{CudaContext, CudaFunction, CudaStream, CudaView, CudaViewMut, PushKernelArg};

use crate::grid::Limits;

// ANCHOR: reference
/// The plain Rust answer. `mul_add` rounds once, as the kernel's `fmaf` does.
pub fn reference(alpha: f32, x: &[f32], y: &[f32]) -> Vec<f32> {
    let pairs = x.iter().zip(y);
    pairs.map(|(&x, &y)| alpha.mul_add(x, y)).collect()
}
// ANCHOR_END: reference

/// A loaded SAXPY kernel.
pub struct Saxpy {
    kernel: CudaFunction,
    floats_per_thread: usize,
    threads: usize,
    limits: Limits,
}

impl Saxpy {
    /// Loads the plain kernel, or the tuned one.
    pub fn new(ctx: &Arc<CudaContext>, tuned: bool, threads: u32) -> Result<Self> {
        let (name, floats_per_thread) = if tuned {
            ("saxpy_tuned", 4)
        } else {
            ("saxpy", 1)
        };
        Ok(Self {
            kernel: book_lab::kernel(ctx, book_kernels::VECTOR_ADD, name)?,
            floats_per_thread,
            threads: threads as usize,
            limits: Limits::of(ctx)?,
        })
    }

    /// Queues a launch that adds `alpha * x` to `y`.
    pub fn apply(
        &self,
        stream: &CudaStream,
        alpha: f32,
        x: &CudaView<f32>,
        y: &mut CudaViewMut<f32>,
    ) -> Result<()> {
        let n = y.len();
        ensure!(x.len() == n, "the vectors' lengths differ");
        let items = n.div_ceil(self.floats_per_thread);
        let config = self.limits.clamped(items, self.threads)?;
        // ANCHOR: launch
        let mut launch = stream.launch_builder(&self.kernel);
        launch.arg(&alpha).arg(x).arg(y).arg(&n);
        // SAFETY: the kernel takes a `float`, two arrays of `n` floats, and a `size_t`.
        unsafe { launch.launch(config) }?;
        // ANCHOR_END: launch
        Ok(())
    }
}

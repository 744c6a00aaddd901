//! The host's side of the kernels that reduce vectors to one number.

use std::marker::PhantomData;
use std::sync::Arc;

use anyhow::{ensure, Result};
use book_lab::Real;
use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, CudaView, LaunchConfig, PushKernelArg,
};

use crate::Method;

/// A loaded kernel, its grid, and a place for each block's partial sum.
pub struct Reducer<T> {
    kernel: CudaFunction,
    method: Method,
    /// How many vectors the kernel takes: two for a dot product, one for a sum.
    inputs: usize,
    threads: u32,
    partials: CudaSlice<f64>,
    /// How many of the partial sums the last launch left for the host to add.
    left: usize,
    element: PhantomData<T>,
}

impl Reducer<f32> {
    /// Loads a kernel that adds up one vector. There is one for `Tree` and one for `Tuned`.
    pub fn sum(ctx: &Arc<CudaContext>, method: Method, threads: u32) -> Result<Self> {
        Self::new(ctx, &format!("sum_{method:?}"), method, 1, threads)
    }
}

impl<T: Real> Reducer<T> {
    /// Loads a kernel for the dot product of two vectors.
    pub fn dot(ctx: &Arc<CudaContext>, method: Method, threads: u32) -> Result<Self> {
        Self::new(
            ctx,
            &format!("dot_{method:?}_{}", T::NAME),
            method,
            2,
            threads,
        )
    }

    fn new(
        ctx: &Arc<CudaContext>,
        name: &str,
        method: Method,
        inputs: usize,
        threads: u32,
    ) -> Result<Self> {
        method.accepts(threads)?;
        // ANCHOR: blocks
        let sms = ctx.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32;
        let threads_per_sm = ctx.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
        let most_blocks = match method {
            Method::Tree | Method::Float => 32,
            Method::Shuffle | Method::Tuned => sms * (threads_per_sm as u32 / threads),
        };
        // ANCHOR_END: blocks
        // A partial sum that no block writes stays NaN, and fails the check.
        let partials = vec![f64::NAN; most_blocks as usize];
        Ok(Self {
            // Each load makes a new module, so no other reducer shares this one's `tickets`.
            kernel: book_lab::kernel(ctx, book_kernels::DOT, &name.to_lowercase())?,
            method,
            inputs,
            threads,
            partials: ctx.default_stream().clone_htod(&partials)?,
            left: 0,
            element: PhantomData,
        })
    }

    /// Queues a launch on `inputs`: two vectors for a dot product, or one for a sum.
    pub fn launch(&mut self, stream: &CudaStream, inputs: &[CudaView<T>]) -> Result<()> {
        ensure!(
            inputs.len() == self.inputs,
            "the kernel takes {} vectors",
            self.inputs
        );
        let n = inputs[0].len();
        ensure!(
            inputs.iter().all(|x| x.len() == n),
            "the vectors' lengths differ"
        );
        let blocks = n
            .div_ceil(self.threads as usize)
            .clamp(1, self.partials.len());
        let is_sum_tree = self.inputs == 1 && self.method == Method::Tree;

        // ANCHOR: config
        let cells = if is_sum_tree { self.threads } else { 0 };
        let config = LaunchConfig {
            grid_dim: (blocks as u32, 1, 1),
            block_dim: (self.threads, 1, 1),
            shared_mem_bytes: cells * size_of::<f64>() as u32,
        };
        // ANCHOR_END: config
        let mut launch = stream.launch_builder(&self.kernel);
        for input in inputs {
            launch.arg(input);
        }
        launch.arg(&n).arg(&mut self.partials);
        // SAFETY: the kernel takes this many arrays of `n` elements of type `T`, and `partials`
        // has a place for each block.
        unsafe { launch.launch(config) }?;
        self.left = if self.method == Method::Tuned {
            1
        } else {
            blocks
        };
        Ok(())
    }

    /// Waits for the last launch, and adds up what it left.
    pub fn total(&self, stream: &Arc<CudaStream>) -> Result<f64> {
        ensure!(self.left > 0, "nothing was launched");
        let partials = stream.clone_dtoh(&self.partials.slice(..self.left))?;
        Ok(partials.iter().sum())
    }
}

//! The host's side of the softmax kernels.

use std::sync::Arc;

use anyhow::{ensure, Result};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg,
};

/// A kernel of `softmax.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Naive,
    Passes,
    Online,
    Tuned,
}

/// A kernel, loaded for rows of one width.
pub struct Softmaxer {
    kernel: CudaFunction,
    threads: u32,
    columns: usize,
}

impl Softmaxer {
    /// Loads the kernel of `method` that suits rows of so many `columns`.
    pub fn new(ctx: &Arc<CudaContext>, method: Method, columns: usize) -> Result<Self> {
        // The kernels count columns in an `int`, and go a little past the last.
        let fits = (1..=1 << 30).contains(&columns);
        ensure!(fits, "a row has from 1 to 1,073,741,824 columns");
        // ANCHOR: choose
        let (name, threads) = match (method, columns) {
            (Method::Naive, _) => ("softmax_naive", 256),
            (Method::Passes, _) => ("softmax_passes", 256),
            (Method::Online, _) => ("softmax_online", 256),
            (Method::Tuned, ..=512) => ("softmax_narrow", 32),
            (Method::Tuned, ..=4096) => ("softmax_medium", 256),
            (Method::Tuned, ..=16_384) => ("softmax_wide", 512),
            (Method::Tuned, _) => ("softmax_widest", 1024),
        };
        // ANCHOR_END: choose
        Ok(Self {
            kernel: book_lab::kernel(ctx, book_kernels::SOFTMAX, name)?,
            threads,
            columns,
        })
    }

    /// Queues the softmax of each row of `scores`.
    pub fn run(
        &self,
        stream: &CudaStream,
        scores: &CudaSlice<f32>,
        weights: &mut CudaSlice<f32>,
    ) -> Result<()> {
        ensure!(weights.len() == scores.len(), "the sizes differ");
        let (config, n) = (self.config(scores)?, self.columns as i32);
        let mut launch = stream.launch_builder(&self.kernel);
        launch.arg(scores).arg(weights).arg(&n);
        // SAFETY: both have a row of `n` floats for each block.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    /// The same, with the weights in place of the scores.
    pub fn run_in_place(&self, stream: &CudaStream, table: &mut CudaSlice<f32>) -> Result<()> {
        let (config, n) = (self.config(table)?, self.columns as i32);
        let mut launch = stream.launch_builder(&self.kernel);
        launch.arg(&*table).arg(&*table).arg(&n);
        // SAFETY: as above. We hold the table's only reference, and no thread reads a place that
        // another writes.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    fn config(&self, scores: &CudaSlice<f32>) -> Result<LaunchConfig> {
        let rows = scores.len() / self.columns;
        ensure!(rows * self.columns == scores.len(), "a row is cut short");
        ensure!(rows < 1 << 31, "there are too many rows for one grid");
        Ok(LaunchConfig {
            grid_dim: (rows as u32, 1, 1),
            block_dim: (self.threads, 1, 1),
            shared_mem_bytes: 0,
        })
    }
}

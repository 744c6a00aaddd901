//! The host's side of the attention kernels.

use std::sync::Arc;

use anyhow::{ensure, Result};
use book_kernels::{ATTENTION, ATTENTION_TENSOR};
use book_lab::{Device, Module};
use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};

use crate::softmaxer::Softmaxer;
use crate::{hopper, softmax, Method, Shape, HEAD};

/// Fails, with the reason, if this device cannot attend in this way.
pub fn can_run(device: &Device, method: Method, shape: Shape) -> Result<()> {
    let (major, minor) = device.ctx.compute_capability()?;
    let (suits, needs) = match method {
        Method::Scores => return device.check_fits_writing(shape.rows() * shape.tokens, 0, 4, 1),
        Method::Fused => return Ok(()),
        Method::Tensor => (major >= 8, "8.0 or later"),
        Method::Tuned => (major == 9, "9.0"),
    };
    ensure!(
        suits,
        "it needs compute capability {needs}, and this device has {major}.{minor}"
    );
    Ok(())
}

/// The kernels of one method, loaded for one shape.
pub struct Attender {
    stream: Arc<CudaStream>,
    shape: Shape,
    kernels: Kernels,
}

enum Kernels {
    Three(Box<Three>),
    Fused(CudaFunction, LaunchConfig),
    Hopper(CudaFunction, LaunchConfig),
}

impl Attender {
    pub fn new(stream: &Arc<CudaStream>, method: Method, shape: Shape) -> Result<Self> {
        let (ctx, Shape { heads, tokens }) = (stream.context(), shape.checked()?);
        let (heads, tiles) = (heads as u32, tokens.div_ceil(64) as u32);
        // ANCHOR: grid
        let together = (1..=16).rfind(|count| heads % count == 0).unwrap_or(1);
        let longest_first = config((together, tiles, heads / together), (128, 1));
        // ANCHOR_END: grid
        let kernels = match method {
            Method::Scores => Kernels::Three(Box::new(Three::new(stream, shape)?)),
            Method::Fused => Kernels::Fused(
                book_lab::kernel(ctx, ATTENTION, "attention_fused")?,
                config((tiles, heads, 1), (64, 1)),
            ),
            Method::Tensor => Kernels::Fused(
                book_lab::kernel(ctx, ATTENTION_TENSOR, "attention_tensor")?,
                longest_first,
            ),
            Method::Tuned => Kernels::Hopper(hopper::kernel(ctx)?, longest_first),
        };
        Ok(Self {
            stream: stream.clone(),
            shape,
            kernels,
        })
    }

    /// Queues causal attention. Each number is the bits of a half.
    pub fn attend(&mut self, qkv: &[CudaSlice<u16>; 3], out: &mut CudaSlice<u16>) -> Result<()> {
        let (stream, shape, [q, k, v]) = (&self.stream, self.shape, qkv);
        let fits = [q, k, v, out].map(CudaSlice::len) == [shape.rows() * HEAD; 4];
        ensure!(fits, "the matrices are not those of {shape:?}");
        match &mut self.kernels {
            Kernels::Three(three) => three.attend(stream, shape, qkv, out),
            Kernels::Hopper(kernel, config) => {
                hopper::attend(stream, (kernel, *config), shape, qkv, out)
            }
            Kernels::Fused(kernel, config) => {
                let n = shape.tokens as i32;
                let mut launch = stream.launch_builder(kernel);
                launch.arg(q).arg(k).arg(v).arg(out).arg(&n);
                // SAFETY: each matrix has `n` rows for each of the grid's heads.
                unsafe { launch.launch(*config) }?;
                Ok(())
            }
        }
    }
}

fn config(grid_dim: (u32, u32, u32), (x, y): (u32, u32)) -> LaunchConfig {
    LaunchConfig {
        grid_dim,
        block_dim: (x, y, 1),
        shared_mem_bytes: 0,
    }
}

/// Three kernels, and the table in which they hand over their results.
struct Three {
    score: CudaFunction,
    softmaxer: Softmaxer,
    mix: CudaFunction,
    table: CudaSlice<f32>,
}

impl Three {
    fn new(stream: &Arc<CudaStream>, shape: Shape) -> Result<Self> {
        let module = Module::load(stream.context(), ATTENTION)?;
        Ok(Self {
            score: module.kernel("attention_scores")?,
            softmaxer: Softmaxer::new(stream.context(), softmax::Method::Tuned, shape.tokens)?,
            mix: module.kernel("attention_mix")?,
            // SAFETY: the first kernel writes all of it.
            table: unsafe { stream.alloc(shape.rows() * shape.tokens) }?,
        })
    }

    fn attend(
        &mut self,
        stream: &CudaStream,
        Shape { heads, tokens }: Shape,
        [q, k, v]: &[CudaSlice<u16>; 3],
        out: &mut CudaSlice<u16>,
    ) -> Result<()> {
        // ANCHOR: three
        let (n, tiles, heads) = (tokens as i32, tokens.div_ceil(32) as u32, heads as u32);

        let mut launch = stream.launch_builder(&self.score);
        launch.arg(q).arg(k).arg(&mut self.table).arg(&n);
        // SAFETY: for each head, the table has n × n floats and each matrix has `n` rows.
        unsafe { launch.launch(config((tiles, tiles, heads), (32, 32))) }?;

        self.softmaxer.run_in_place(stream, &mut self.table)?;

        let mut launch = stream.launch_builder(&self.mix);
        launch.arg(&self.table).arg(v).arg(out).arg(&n);
        // SAFETY: the same.
        unsafe { launch.launch(config((2, tiles, heads), (32, 32))) }?;
        // ANCHOR_END: three
        Ok(())
    }
}

//! Weights in 16 bits, and five kernels a layer. Its launches are safe as `plain.rs`'s are.

use std::sync::Arc;

use anyhow::{ensure, Result};
use book_lab::Module;
use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};

use crate::model::{f16_bits, Linear, Model, Norm, Shape};
use crate::plain;
use crate::workspace::{covering, grid, Floats, Steps, Workspace};

/// The rows that a block works out, as in `gpt_fused.cu`.
const ROWS: usize = 4;
/// The columns that a thread takes.
const COLUMNS: usize = 8;

type Halves = CudaSlice<u16>;
type Matrix = Linear<Halves, Floats>;

pub fn suits(shape: &Shape) -> Result<()> {
    for cols in [shape.width, shape.hidden] {
        ensure!(
            cols % COLUMNS == 0 && cols <= 1024 * COLUMNS,
            "a row of f16 weights must be a multiple of {COLUMNS} long, up to {}, not {cols}",
            1024 * COLUMNS
        );
    }
    Ok(())
}

pub struct Fused {
    stream: Arc<CudaStream>,
    model: Model<Halves, Floats>,
    plain: plain::Kernels,
    embed: CudaFunction,
    norm_linear_remember: CudaFunction,
    norm_linear_gelu: CudaFunction,
    norm_linear: CudaFunction,
    linear_add: CudaFunction,
}

impl Steps for Fused {
    // ANCHOR: layers
    fn layers(&self, w: &mut Workspace) -> Result<()> {
        self.embed(w)?;
        for (i, layer) in self.model.layers.iter().enumerate() {
            self.norm_linear_remember(i, w)?;
            self.plain.attend(i, w)?;
            self.linear_add(&layer.out, &w.mixed, &mut w.x)?;

            let kernel = &self.norm_linear_gelu;
            self.normed(kernel, &layer.second_norm, &layer.up, &w.x, &mut w.hidden)?;
            self.linear_add(&layer.down, &w.hidden, &mut w.x)?;
        }
        Ok(())
    }
    // ANCHOR_END: layers

    fn head(&self, w: &mut Workspace) -> Result<()> {
        let (norm, tokens) = (&self.model.last_norm, &self.model.tokens);
        self.normed(&self.norm_linear, norm, tokens, &w.x, &mut w.logits)?;
        self.plain.pick(w)
    }
}

impl Fused {
    pub fn new(stream: &Arc<CudaStream>, model: &Model) -> Result<Self> {
        let module = Module::load(stream.context(), book_kernels::GPT_FUSED)?;
        Ok(Self {
            stream: stream.clone(),
            model: model.map(
                |matrix| Ok(stream.clone_htod(&f16_bits(matrix))?),
                |vector| Ok(stream.clone_htod(vector)?),
            )?,
            plain: plain::Kernels::load(stream, model.shape)?,
            embed: module.kernel("embed_f16")?,
            norm_linear_remember: module.kernel("norm_linear_remember")?,
            norm_linear_gelu: module.kernel("norm_linear_gelu")?,
            norm_linear: module.kernel("norm_linear")?,
            linear_add: module.kernel("linear_add")?,
        })
    }

    fn embed(&self, w: &mut Workspace) -> Result<()> {
        let (model, width) = (&self.model, w.x.len() as i32);
        let mut launch = self.stream.launch_builder(&self.embed);
        launch.arg(&model.tokens.weights).arg(&model.positions);
        launch.arg(&w.input).arg(&mut w.x).arg(&width);
        // SAFETY: the tables have a row for the token and for the position.
        unsafe { launch.launch(covering(model.shape.width)) }?;
        Ok(())
    }

    fn norm_linear_remember(&self, layer: usize, w: &mut Workspace) -> Result<()> {
        let weights = &self.model.layers[layer];
        let (norm, matrix) = (&weights.first_norm, &weights.qkv);
        let (rows, cols, config) = sizes(&w.x, &w.qkv);
        let mut launch = self.stream.launch_builder(&self.norm_linear_remember);
        launch.arg(&matrix.weights).arg(&matrix.bias);
        launch.arg(&w.x).arg(&mut w.qkv).arg(&rows).arg(&cols);
        launch.arg(&norm.gain).arg(&norm.bias);
        launch.arg(&self.model.shape.epsilon);
        launch.arg(&w.input).arg(&mut w.caches[layer]);
        // SAFETY: there are rows × cols weights, and the cache has a row for the position.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    /// Launches `norm_linear` or `norm_linear_gelu`.
    fn normed(
        &self,
        kernel: &CudaFunction,
        norm: &Norm<Floats>,
        matrix: &Matrix,
        x: &Floats,
        y: &mut Floats,
    ) -> Result<()> {
        let (rows, cols, config) = sizes(x, y);
        let mut launch = self.stream.launch_builder(kernel);
        launch.arg(&matrix.weights).arg(&matrix.bias);
        launch.arg(x).arg(y).arg(&rows).arg(&cols);
        launch.arg(&norm.gain).arg(&norm.bias);
        launch.arg(&self.model.shape.epsilon);
        // SAFETY: there are rows × cols weights, and the norm is as long as `x`.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    fn linear_add(&self, matrix: &Matrix, x: &Floats, y: &mut Floats) -> Result<()> {
        let (rows, cols, config) = sizes(x, y);
        let mut launch = self.stream.launch_builder(&self.linear_add);
        launch.arg(&matrix.weights).arg(&matrix.bias);
        launch.arg(x).arg(y).arg(&rows).arg(&cols);
        // SAFETY: there are rows × cols weights, and a bias for each row.
        unsafe { launch.launch(config) }?;
        Ok(())
    }
}

/// The rows, the columns and the grid of the product that takes `x` to `y`.
fn sizes(x: &Floats, y: &Floats) -> (i32, i32, LaunchConfig) {
    let threads = (x.len() / COLUMNS).next_multiple_of(32);
    let config = grid(y.len().div_ceil(ROWS), threads);
    (y.len() as i32, x.len() as i32, config)
}

//! Weights in 16 bits, and five kernels a layer. Its launches are safe as `plain.rs`'s are.

use std::sync::Arc;

use anyhow::{ensure, Result};
use book_lab::Module;
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg};

use crate::arguments::{Matrix, MatrixArg, NormArg};
use crate::model::{f16_bits, Model, Shape};
use crate::plain;
use crate::workspace::{covering, grid, Floats, Halves, Steps, Workspace};

/// The rows that a block works out, as in `gpt_fused.cu`: with a layer norm, and without.
const NORMED_ROWS: usize = 4;
const ADDED_ROWS: usize = 2;
/// The columns that a thread takes.
const COLUMNS: usize = 8;

pub fn suits(shape: &Shape) -> Result<()> {
    for cols in [shape.width, shape.hidden] {
        ensure!(
            cols % COLUMNS == 0 && cols <= 1024 * COLUMNS,
            "a row of f16 weights must be a multiple of {COLUMNS} long, up to {}, not {cols}",
            1024 * COLUMNS
        );
    }
    let size = shape.width / shape.heads;
    ensure!(
        size.is_multiple_of(4),
        "the fused kernels need heads whose size is a multiple of 4, not {size}"
    );
    ensure!(
        shape.vocabulary * shape.width < 1 << 31,
        "the table of tokens is too large for the fused kernels' indices"
    );
    Ok(())
}

pub struct Fused {
    stream: Arc<CudaStream>,
    model: Model<Halves, Floats>,
    plain: plain::Kernels,
    embed: CudaFunction,
    norm_linear_remember: CudaFunction,
    attend: CudaFunction,
    norm_linear_gelu: CudaFunction,
    norm_linear: CudaFunction,
    linear_add: CudaFunction,
}

impl Steps for Fused {
    // ANCHOR: layers
    fn layers(&self, w: &mut Workspace) -> Result<()> {
        let Model { layers, tokens, .. } = &self.model;
        self.embed(w)?;
        for (i, layer) in layers.iter().enumerate() {
            let (qkv, out, up, down) = (&layer.qkv, &layer.out, &layer.up, &layer.down);
            let after = layers.get(i + 1).map_or(tokens, |next| &next.qkv);

            self.norm_linear_remember(i, self.matrix(qkv, Some(out)), w)?;
            self.attend(i, w)?;
            self.linear_add(self.matrix(out, Some(up)), &w.mixed, &mut w.x)?;
            self.norm_linear_gelu(i, self.matrix(up, Some(down)), w)?;
            self.linear_add(self.matrix(down, Some(after)), &w.hidden, &mut w.x)?;
        }
        Ok(())
    }
    // ANCHOR_END: layers

    fn head(&self, w: &mut Workspace) -> Result<()> {
        let matrix = self.matrix(&self.model.tokens, None);
        let norm = NormArg::new(&self.stream, &self.model.last_norm, &self.model.shape);
        let mut launch = self.stream.launch_builder(&self.norm_linear);
        launch.arg(&matrix).arg(&w.x).arg(&mut w.logits).arg(&norm);
        // SAFETY: `x` and the norm have a number for each column, and `logits` for each row.
        unsafe { launch.launch(blocks_of(NORMED_ROWS, &matrix)) }?;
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
            attend: module.kernel("attend_wide")?,
            norm_linear_gelu: module.kernel("norm_linear_gelu")?,
            norm_linear: module.kernel("norm_linear")?,
            linear_add: module.kernel("linear_add")?,
        })
    }

    fn matrix(&self, matrix: &Matrix, next: Option<&Matrix>) -> MatrixArg {
        MatrixArg::new(&self.stream, matrix, next)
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

    /// From `x` to the query in `qkv`, and to a key and a value in the layer's cache.
    fn norm_linear_remember(&self, layer: usize, qkv: MatrixArg, w: &mut Workspace) -> Result<()> {
        let Model { layers, shape, .. } = &self.model;
        let norm = NormArg::new(&self.stream, &layers[layer].first_norm, shape);
        let mut launch = self.stream.launch_builder(&self.norm_linear_remember);
        launch.arg(&qkv).arg(&w.x).arg(&mut w.qkv).arg(&norm);
        launch.arg(&w.input).arg(&mut w.caches[layer]);
        // SAFETY: `x` and the norm have a number for each column, and the cache a row to fill.
        unsafe { launch.launch(blocks_of(NORMED_ROWS, &qkv)) }?;
        Ok(())
    }

    fn attend(&self, layer: usize, w: &mut Workspace) -> Result<()> {
        let Shape { width, heads, .. } = self.model.shape;
        let (width, size) = (width as i32, (width / heads) as i32);
        let mut launch = self.stream.launch_builder(&self.attend);
        launch.arg(&w.qkv).arg(&w.caches[layer]).arg(&w.input);
        launch.arg(&mut w.mixed).arg(&width).arg(&size);
        // SAFETY: the cache has a row for the position, and `suits` has checked the heads' size.
        unsafe { launch.launch(grid(heads, 1024)) }?;
        Ok(())
    }

    /// From `x` to `hidden`.
    fn norm_linear_gelu(&self, layer: usize, up: MatrixArg, w: &mut Workspace) -> Result<()> {
        let Model { layers, shape, .. } = &self.model;
        let norm = NormArg::new(&self.stream, &layers[layer].second_norm, shape);
        let mut launch = self.stream.launch_builder(&self.norm_linear_gelu);
        launch.arg(&up).arg(&w.x).arg(&mut w.hidden).arg(&norm);
        // SAFETY: `x` and the norm have a number for each column, and `hidden` for each row.
        unsafe { launch.launch(blocks_of(NORMED_ROWS, &up)) }?;
        Ok(())
    }

    fn linear_add(&self, matrix: MatrixArg, x: &Floats, y: &mut Floats) -> Result<()> {
        let mut launch = self.stream.launch_builder(&self.linear_add);
        launch.arg(&matrix).arg(x).arg(y);
        // SAFETY: `x` has a number for each column, and `y` for each row.
        unsafe { launch.launch(blocks_of(ADDED_ROWS, &matrix)) }?;
        Ok(())
    }
}

/// The grid of a product whose blocks take so many `rows` each.
fn blocks_of(rows: usize, matrix: &MatrixArg) -> LaunchConfig {
    let threads = (matrix.cols as usize / COLUMNS).next_multiple_of(32);
    grid((matrix.rows as usize).div_ceil(rows), threads)
}

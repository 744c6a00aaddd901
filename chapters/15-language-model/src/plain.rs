//! A kernel for each operation, in 32-bit floats.
//!
//! Each launch is safe because [`Decoder`](crate::Decoder) has checked that the weights have the
//! lengths that the shape says, and that `input` holds a token and a position that exist.

use std::sync::Arc;

use anyhow::{ensure, Result};
use book_lab::Module;
use cudarc::driver::{CudaFunction, CudaStream, PushKernelArg};

use crate::model::{Linear, Model, Norm, Shape};
use crate::workspace::{covering, grid, Floats, Steps, Workspace};

/// `attend` gives each lane two numbers of a head.
const LARGEST_HEAD: usize = 64;

pub fn suits(shape: &Shape) -> Result<()> {
    let size = shape.width / shape.heads;
    ensure!(
        size <= LARGEST_HEAD,
        "the kernels take heads of up to {LARGEST_HEAD} numbers, and this model's have {size}"
    );
    Ok(())
}

pub struct Plain {
    kernels: Kernels,
    model: Model<Floats, Floats>,
}

impl Plain {
    pub fn new(stream: &Arc<CudaStream>, model: &Model) -> Result<Self> {
        let upload = |values: &[f32]| Ok(stream.clone_htod(values)?);
        Ok(Self {
            kernels: Kernels::load(stream, model.shape)?,
            model: model.map(upload, upload)?,
        })
    }
}

impl Steps for Plain {
    // ANCHOR: layers
    fn layers(&self, w: &mut Workspace) -> Result<()> {
        let k = &self.kernels;
        k.embed(&self.model, w)?;
        for (i, layer) in self.model.layers.iter().enumerate() {
            k.layer_norm(&layer.first_norm, &w.x, &mut w.normed)?;
            k.linear(&layer.qkv, &w.normed, &mut w.qkv)?;
            k.remember(i, w)?;
            k.attend(i, w)?;
            k.linear(&layer.out, &w.mixed, &mut w.change)?;
            k.add_to(&mut w.x, &w.change)?;

            k.layer_norm(&layer.second_norm, &w.x, &mut w.normed)?;
            k.linear(&layer.up, &w.normed, &mut w.hidden)?;
            k.gelu(&mut w.hidden)?;
            k.linear(&layer.down, &w.hidden, &mut w.change)?;
            k.add_to(&mut w.x, &w.change)?;
        }
        Ok(())
    }
    // ANCHOR_END: layers

    fn head(&self, w: &mut Workspace) -> Result<()> {
        let k = &self.kernels;
        k.layer_norm(&self.model.last_norm, &w.x, &mut w.normed)?;
        k.linear(&self.model.tokens, &w.normed, &mut w.logits)?;
        k.pick(w)
    }
}

/// The kernels of `gpt.cu`, each with a method that launches it.
pub struct Kernels {
    stream: Arc<CudaStream>,
    shape: Shape,
    embed: CudaFunction,
    layer_norm: CudaFunction,
    linear: CudaFunction,
    remember: CudaFunction,
    attend: CudaFunction,
    add_to: CudaFunction,
    gelu: CudaFunction,
    pick: CudaFunction,
}

impl Kernels {
    pub fn load(stream: &Arc<CudaStream>, shape: Shape) -> Result<Self> {
        let module = Module::load(stream.context(), book_kernels::GPT)?;
        Ok(Self {
            stream: stream.clone(),
            shape,
            embed: module.kernel("embed")?,
            layer_norm: module.kernel("layer_norm")?,
            linear: module.kernel("linear")?,
            remember: module.kernel("remember")?,
            attend: module.kernel("attend")?,
            add_to: module.kernel("add_to")?,
            gelu: module.kernel("gelu")?,
            pick: module.kernel("pick")?,
        })
    }

    fn embed(&self, model: &Model<Floats, Floats>, w: &mut Workspace) -> Result<()> {
        let width = self.shape.width as i32;
        let mut launch = self.stream.launch_builder(&self.embed);
        launch.arg(&model.tokens.weights).arg(&model.positions);
        launch.arg(&w.input).arg(&mut w.x).arg(&width);
        // SAFETY: the tables have a row for the token and for the position.
        unsafe { launch.launch(covering(self.shape.width)) }?;
        Ok(())
    }

    fn layer_norm(&self, norm: &Norm<Floats>, x: &Floats, y: &mut Floats) -> Result<()> {
        let width = self.shape.width as i32;
        let mut launch = self.stream.launch_builder(&self.layer_norm);
        launch.arg(x).arg(&norm.gain).arg(&norm.bias).arg(y);
        launch.arg(&width).arg(&self.shape.epsilon);
        // SAFETY: all four buffers hold `width` floats.
        unsafe { launch.launch(grid(1, 32)) }?;
        Ok(())
    }

    fn linear(&self, linear: &Linear<Floats, Floats>, x: &Floats, y: &mut Floats) -> Result<()> {
        let (rows, cols, config) = (y.len() as i32, x.len() as i32, covering(32 * y.len()));
        let mut launch = self.stream.launch_builder(&self.linear);
        launch.arg(&linear.weights).arg(&linear.bias);
        launch.arg(x).arg(y).arg(&rows).arg(&cols);
        // SAFETY: there are rows × cols weights, and a bias for each row.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    fn remember(&self, layer: usize, w: &mut Workspace) -> Result<()> {
        let width = self.shape.width as i32;
        let mut launch = self.stream.launch_builder(&self.remember);
        launch.arg(&w.qkv).arg(&w.input);
        launch.arg(&mut w.caches[layer]).arg(&width);
        // SAFETY: the cache has a row for the position.
        unsafe { launch.launch(covering(2 * self.shape.width)) }?;
        Ok(())
    }

    /// From the query at the start of `qkv` to `mixed`.
    fn attend(&self, layer: usize, w: &mut Workspace) -> Result<()> {
        let width = self.shape.width as i32;
        let size = width / self.shape.heads as i32;
        let mut launch = self.stream.launch_builder(&self.attend);
        launch.arg(&w.qkv).arg(&w.caches[layer]).arg(&w.input);
        launch.arg(&mut w.mixed).arg(&width).arg(&size);
        // SAFETY: the cache has a row for the position, and the heads make up the width.
        unsafe { launch.launch(grid(self.shape.heads, 1024)) }?;
        Ok(())
    }

    fn add_to(&self, x: &mut Floats, change: &Floats) -> Result<()> {
        let (len, config) = (x.len() as i32, covering(x.len()));
        let mut launch = self.stream.launch_builder(&self.add_to);
        launch.arg(x).arg(change).arg(&len);
        // SAFETY: both buffers hold `len` floats.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    fn gelu(&self, x: &mut Floats) -> Result<()> {
        let (len, config) = (x.len() as i32, covering(x.len()));
        let mut launch = self.stream.launch_builder(&self.gelu);
        launch.arg(x).arg(&len);
        // SAFETY: `x` holds `len` floats.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    /// From `logits` to `best`.
    pub fn pick(&self, w: &mut Workspace) -> Result<()> {
        let len = w.logits.len() as i32;
        let mut launch = self.stream.launch_builder(&self.pick);
        launch.arg(&w.logits).arg(&len).arg(&mut w.best);
        // SAFETY: there are `len` logits, and `best` holds one token.
        unsafe { launch.launch(grid(1, 1024)) }?;
        Ok(())
    }
}

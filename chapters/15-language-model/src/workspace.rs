//! The buffers that a token passes through.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::{CudaSlice, CudaStream, LaunchConfig};

use crate::model::Shape;

pub type Floats = CudaSlice<f32>;
/// The bits of 16-bit floats.
pub type Halves = CudaSlice<u16>;

pub struct Workspace {
    /// The kernels' `Input`: a token, and its position.
    pub input: CudaSlice<u32>,
    /// The token's vector, to which each layer adds.
    pub x: Floats,
    pub normed: Floats,
    pub qkv: Floats,
    pub mixed: Floats,
    pub hidden: Floats,
    pub change: Floats,
    /// For each layer, a row for each position: a key, and then a value.
    pub caches: Vec<Floats>,
    pub logits: Floats,
    pub best: CudaSlice<u32>,
}

impl Workspace {
    pub fn new(stream: &Arc<CudaStream>, shape: &Shape) -> Result<Self> {
        // Whatever is read before it is written spreads NaN to the logits, and fails the check.
        let floats = |len| stream.clone_htod(&vec![f32::NAN; len]);
        let caches = (0..shape.layers).map(|_| floats(shape.cache_len()));
        Ok(Self {
            input: stream.alloc_zeros(2)?,
            x: floats(shape.width)?,
            normed: floats(shape.width)?,
            qkv: floats(3 * shape.width)?,
            mixed: floats(shape.width)?,
            hidden: floats(shape.hidden)?,
            change: floats(shape.width)?,
            caches: caches.collect::<Result<_, _>>()?,
            logits: floats(shape.vocabulary)?,
            best: stream.clone_htod(&[u32::MAX])?,
        })
    }
}

/// A way to queue a model's kernels. Nothing here waits, allocates or copies.
pub trait Steps {
    /// Takes the token in `input` through every layer, which leaves its keys and values cached.
    fn layers(&self, w: &mut Workspace) -> Result<()>;

    /// Turns `x` into `logits`, and picks the `best`.
    fn head(&self, w: &mut Workspace) -> Result<()>;
}

pub fn grid(blocks: usize, threads: usize) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (blocks as u32, 1, 1),
        block_dim: (threads as u32, 1, 1),
        shared_mem_bytes: 0,
    }
}

/// A thread for each of `len` elements.
pub fn covering(len: usize) -> LaunchConfig {
    grid(len.div_ceil(128), 128)
}

//! The host's side of our kernels.

use std::sync::Arc;

use anyhow::{bail, Result};
use book_kernels::{MATMUL, MATMUL_TUNED};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg,
};

use crate::{Method, Shape};

/// The most rows of C in one launch. There must be a limit, since a grid's height has one.
pub const BAND: usize = 1 << 16;

/// A kernel, loaded for products of one shape.
pub struct Multiplier {
    kernel: CudaFunction,
    /// The width and height of a block, in threads.
    block: (u32, u32),
    /// The side of the square of C that one block works out.
    tile: usize,
    shape: Shape,
}

impl Multiplier {
    /// Loads the kernel of `method` that suits `shape`.
    pub fn new(ctx: &Arc<CudaContext>, method: Method, shape: Shape) -> Result<Self> {
        // ANCHOR: choose
        let whole_tiles = [shape.m % 128, shape.n % 128, shape.k % 16] == [0; 3];
        let (ptx, name, block, tile) = match method {
            Method::Uncoalesced => (MATMUL, "matmul_uncoalesced", (32, 32), 32),
            Method::Coalesced => (MATMUL, "matmul_coalesced", (32, 32), 32),
            Method::Tiles => (MATMUL, "matmul_tiles", (32, 32), 32),
            Method::Patches => (MATMUL, "matmul_patches", (16, 16), 128),
            Method::Spills => (MATMUL, "matmul_spills", (16, 16), 128),
            Method::Tuned if whole_tiles => (MATMUL_TUNED, "matmul_tuned", (128, 1), 128),
            Method::Tuned => (MATMUL_TUNED, "matmul_tuned_edges", (128, 1), 128),
            Method::Cublas => bail!("cuBLAS launches kernels of its own"),
        };
        // ANCHOR_END: choose
        Ok(Self {
            kernel: book_lab::kernel(ctx, ptx, name)?,
            block,
            tile,
            shape,
        })
    }

    /// The kernel, and the threads in each of its blocks.
    pub fn kernel(&self) -> (&CudaFunction, u32) {
        (&self.kernel, self.block.0 * self.block.1)
    }

    /// Queues C = A B.
    pub fn multiply(
        &self,
        stream: &CudaStream,
        a: &CudaSlice<f32>,
        b: &CudaSlice<f32>,
        c: &mut CudaSlice<f32>,
    ) -> Result<()> {
        self.shape.fits([a, b, c])?;
        let Shape { m, n, k } = self.shape;
        for top in (0..m).step_by(BAND) {
            let rows = BAND.min(m - top);
            let (a, mut c) = (a.slice(top * k..), c.slice_mut(top * n..));
            let [across, down] = [n, rows].map(|side| side.div_ceil(self.tile) as u32);
            let config = LaunchConfig {
                grid_dim: (across, down, 1),
                block_dim: (self.block.0, self.block.1, 1),
                shared_mem_bytes: 0,
            };
            let [rows, n, k] = [rows, n, k].map(|side| side as i32);
            let mut launch = stream.launch_builder(&self.kernel);
            launch.arg(&a).arg(b).arg(&mut c).arg(&rows).arg(&n).arg(&k);
            // SAFETY: the matrices are of these sizes, and `new` chose a kernel that suits them.
            // An allocation is aligned for wide loads, and so is each band of it.
            unsafe { launch.launch(config) }?;
        }
        Ok(())
    }
}

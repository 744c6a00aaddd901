//! The host's side of the kernels in which each warp runs `mma`.

use std::sync::Arc;

use anyhow::Result;
use book_kernels::TENSOR_CORES;
use book_lab::Shape;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::{CudaStream, LaunchConfig, PushKernelArg};

use crate::operands::Operands;
use crate::Multiply;

/// Loads a kernel whose blocks each cover `tile` rows and columns of C.
pub(crate) fn load(
    stream: &Arc<CudaStream>,
    name: &str,
    tile: (usize, usize),
    shared_mem_bytes: u32,
) -> Result<Multiply> {
    let kernel = book_lab::kernel(stream.context(), TENSOR_CORES, name)?;
    // ANCHOR: opt_in
    let most = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    kernel.set_attribute(most, shared_mem_bytes as i32)?;
    // ANCHOR_END: opt_in
    let stream = stream.clone();
    Ok(Box::new(move |on: &mut Operands| {
        let Shape { m, n, k } = on.padded;
        let blocks = m.div_ceil(tile.0) * n.div_ceil(tile.1);
        let config = LaunchConfig {
            grid_dim: (blocks.try_into()?, 1, 1),
            block_dim: (128, 1, 1),
            shared_mem_bytes,
        };
        let [m, n, k] = [m, n, k].map(|side| side as i32);
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&on.a).arg(&on.b).arg(&mut on.c);
        // SAFETY: the matrices are of these sizes, and each of their rows is aligned to 16 bytes.
        unsafe { launch.arg(&m).arg(&n).arg(&k).launch(config) }?;
        Ok(())
    }))
}

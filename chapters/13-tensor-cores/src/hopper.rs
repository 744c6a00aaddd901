//! The host's side of the Hopper kernel: three tensor maps, and a persistent grid.

use std::sync::Arc;

use anyhow::Result;
use book_kernels::TENSOR_HOPPER;
use book_lab::Shape;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::sys::{self, CUdeviceptr, CUtensorMap};
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceRepr};
use cudarc::driver::{LaunchConfig, PushKernelArg};

use crate::operands::Operands;
use crate::Multiply;

/// The kernel's `sizeof(Shared)`: four stages, sixteen outboxes and eight mbarriers.
const SHARED_BYTES: u32 = 4 * (48 << 10) + 16 * (2 << 10) + 8 * 8;

// ANCHOR: map
#[repr(transparent)]
struct TensorMap(CUtensorMap);

// SAFETY: it is 128 plain bytes, as is the kernel's struct of this name.
unsafe impl DeviceRepr for TensorMap {}

/// Describes a matrix of halves, to be copied in swizzled boxes of `box_rows` × 64.
fn tensor_map(data: CUdeviceptr, rows: usize, columns: usize, box_rows: u32) -> Result<TensorMap> {
    let mut map = CUtensorMap { opaque: [0; 16] };
    // SAFETY: a map of two axes takes one pitch, and two of everything else.
    let status = unsafe {
        sys::cuTensorMapEncodeTiled(
            &mut map,
            sys::CUtensorMapDataType::CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
            2,
            data as *mut _,
            [columns as u64, rows as u64].as_ptr(),
            [2 * columns as u64].as_ptr(), // The pitch, in bytes.
            [64, box_rows].as_ptr(),
            [1, 1].as_ptr(), // Take every column, and every row.
            sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
            sys::CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B,
            sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_NONE,
            sys::CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )
    };
    status.result()?;
    Ok(TensorMap(map))
}
// ANCHOR_END: map

/// Loads the kernel, which needs compute capability 9.0.
pub(crate) fn load(stream: &Arc<CudaStream>) -> Result<Multiply> {
    let ctx = stream.context();
    let kernel = book_lab::kernel(ctx, TENSOR_HOPPER, "tensor_hopper")?;
    let most = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    kernel.set_attribute(most, SHARED_BYTES as i32)?;
    let sms = ctx.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize;
    let stream = stream.clone();
    Ok(Box::new(move |on: &mut Operands| {
        let Shape { m, n, k } = on.padded;
        // ANCHOR: launch
        let tiles = m.div_ceil(128) * n.div_ceil(256);
        let tiles_each = tiles.div_ceil(sms);
        let config = LaunchConfig {
            grid_dim: (tiles.div_ceil(tiles_each) as u32, 1, 1),
            block_dim: (384, 1, 1),
            shared_mem_bytes: SHARED_BYTES,
        };
        // Until the guards are dropped, cudarc counts the matrices as in use by this stream.
        let (a, _a_guard) = on.a.device_ptr(&stream);
        let (b, _b_guard) = on.b.device_ptr(&stream);
        let (c, _c_guard) = on.c.device_ptr_mut(&stream);
        let a = tensor_map(a, m, k, 128)?;
        let b = tensor_map(b, n, k, 256)?;
        let c = tensor_map(c, m, n, 16)?;

        let [m, n, k] = [m, n, k].map(|side| side as i32);
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&a).arg(&b).arg(&c).arg(&m).arg(&n).arg(&k);
        // SAFETY: each map has its matrix's size, and the box that the kernel expects.
        unsafe { launch.launch(config) }?;
        // ANCHOR_END: launch
        Ok(())
    }))
}

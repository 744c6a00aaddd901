//! The launch of the tuned kernel, which reaches Q, K and V through tensor maps.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::sys::{self, CUdeviceptr};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, DeviceRepr, LaunchConfig,
    PushKernelArg,
};

use crate::{Shape, HEAD};

/// The size of the kernel's `Shared`.
const SHARED_BYTES: u32 = 73 << 10;

pub fn kernel(ctx: &Arc<CudaContext>) -> Result<CudaFunction> {
    use sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES as MOST_SHARED;
    let kernel = book_lab::kernel(ctx, book_kernels::ATTENTION_TUNED, "attention_tuned")?;
    kernel.set_attribute(MOST_SHARED, SHARED_BYTES as i32)?;
    Ok(kernel)
}

/// Queues the kernel. The matrices must be of this `shape`, and the grid must be for it.
pub fn attend(
    stream: &CudaStream,
    (kernel, mut config): (&CudaFunction, LaunchConfig),
    shape: Shape,
    qkv: &[CudaSlice<u16>; 3],
    out: &mut CudaSlice<u16>,
) -> Result<()> {
    stream.context().bind_to_thread()?;
    // Beside each address is a guard. It tells cudarc of this use when it is dropped.
    let [q, k, v] = qkv.each_ref().map(|matrix| matrix.device_ptr(stream));
    let maps = [
        map(q.0, shape, 64)?,
        map(k.0, shape, 128)?,
        map(v.0, shape, 128)?,
    ];
    let n = shape.tokens as i32;
    config.shared_mem_bytes = SHARED_BYTES;
    let mut launch = stream.launch_builder(kernel);
    launch.arg(&maps[0]).arg(&maps[1]).arg(&maps[2]);
    // SAFETY: a copy stays inside its map, and `out` has `n` rows for each of the grid's heads.
    unsafe { launch.arg(out).arg(&n).launch(config) }?;
    Ok(())
}

/// The driver's description of an array, whose contents are its own business.
#[repr(C, align(64))]
struct TensorMap([u8; 128]);

// SAFETY: it is plain bytes, laid out as the kernel's parameter is.
unsafe impl DeviceRepr for TensorMap {}

// ANCHOR: map
/// Describes a matrix, for copies of so many `rows` of one head.
fn map(address: CUdeviceptr, shape: Shape, rows: u32) -> Result<TensorMap> {
    let sizes = [HEAD, shape.tokens, shape.heads].map(|size| size as u64);
    let strides_in_bytes = [2 * sizes[0], 2 * sizes[0] * sizes[1]];
    let mut map = TensorMap([0; 128]);
    // SAFETY: each array is as long as three axes need, and the map is as large as the driver's.
    let status = unsafe {
        sys::cuTensorMapEncodeTiled(
            (&raw mut map).cast(),
            sys::CUtensorMapDataType::CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
            3,
            address as _,
            sizes.as_ptr(),
            strides_in_bytes.as_ptr(),
            [HEAD as u32, rows, 1].as_ptr(),
            [1, 1, 1].as_ptr(),
            sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
            sys::CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B,
            sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_NONE,
            sys::CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )
    };
    status.result()?;
    Ok(map)
}
// ANCHOR_END: map

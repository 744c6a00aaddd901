//! The structs that the fused kernels take, laid out as in `gpt_fused.cu`.
//!
//! They hold bare addresses, so cudarc cannot track their buffers. Those are only read, and are
//! on the decoder's one stream.

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{CudaStream, DevicePtr, DeviceRepr};

use crate::model::{Linear, Norm, Shape};
use crate::workspace::{Floats, Halves};

/// The most that a kernel prefetches. The table of tokens would not fit in the L2 cache.
const PREFETCH_BYTES: usize = 5 << 20;

pub type Matrix = Linear<Halves, Floats>;

#[repr(C)]
pub struct MatrixArg {
    weights: CUdeviceptr,
    bias: CUdeviceptr,
    next: CUdeviceptr,
    pub rows: i32,
    pub cols: i32,
    next_bytes: i32,
}

// SAFETY: it is plain data, with C's layout.
unsafe impl DeviceRepr for MatrixArg {}

impl MatrixArg {
    /// The kernel that multiplies by `matrix` will prefetch `next`.
    pub fn new(stream: &CudaStream, matrix: &Matrix, next: Option<&Matrix>) -> Self {
        let rows = matrix.bias.len();
        Self {
            weights: matrix.weights.device_ptr(stream).0,
            bias: matrix.bias.device_ptr(stream).0,
            next: next.map_or(0, |next| next.weights.device_ptr(stream).0),
            rows: rows as i32,
            cols: (matrix.weights.len() / rows) as i32,
            next_bytes: next.map_or(0, |next| next.weights.num_bytes().min(PREFETCH_BYTES)) as i32,
        }
    }
}

#[repr(C)]
pub struct NormArg {
    gain: CUdeviceptr,
    bias: CUdeviceptr,
    epsilon: f32,
}

// SAFETY: it is plain data, with C's layout.
unsafe impl DeviceRepr for NormArg {}

impl NormArg {
    pub fn new(stream: &CudaStream, norm: &Norm<Floats>, shape: &Shape) -> Self {
        Self {
            gain: norm.gain.device_ptr(stream).0,
            bias: norm.bias.device_ptr(stream).0,
            epsilon: shape.epsilon,
        }
    }
}

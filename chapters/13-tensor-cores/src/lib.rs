//! Chapter 13: the product of two matrices of 16-bit floats, on tensor cores.
//!
//! The kernels are in `kernels/src/tensor_cores.cu` and `kernels/src/tensor_hopper.cu`.

pub mod check;
pub mod cublas;
pub mod hopper;
pub mod lanes;
pub mod mistakes;
pub mod needs;
pub mod operands;
pub mod precision;
pub mod warps;

use std::sync::Arc;

use anyhow::Result;
use book_lab::{Time, Variant};
use cudarc::driver::CudaStream;

use operands::{Input, Operands};

// ANCHOR: reference
/// The plain Rust answer, in 64 bits: each row of A times each row of the transposed B.
pub fn reference(Input { a, b, shape }: &Input) -> Vec<f64> {
    let dot = |a: &[f32], b: &[f32]| {
        // Eight sums, so that the CPU need not wait for each addition before the next.
        let mut sums = [0.0; 8];
        for (a, b) in a.chunks(8).zip(b.chunks(8)) {
            for ((sum, &a), &b) in sums.iter_mut().zip(a).zip(b) {
                *sum += f64::from(a) * f64::from(b);
            }
        }
        sums.iter().sum::<f64>()
    };
    let row = |a| b.chunks(shape.k).map(move |b| dot(a, b));
    a.chunks(shape.k).flat_map(row).collect()
}
// ANCHOR_END: reference

/// A way to multiply on the device. Each but the first is a kernel of ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Cublas,
    Plain,
    Ldmatrix,
    Swizzle,
    Pipeline,
    Hopper,
}

use Method::*;

// ANCHOR: variants
pub const VARIANTS: &[Variant<Option<Method>>] = &[
    Variant::new("cpu", "dot products on one core", None),
    Variant::new("cublas", "NVIDIA's library", Some(Cublas)),
    Variant::new("plain", "a warp for each tile of mma", Some(Plain)),
    Variant::new("ldmatrix", "tiles in shared memory", Some(Ldmatrix)),
    Variant::new("swizzle", "no bank conflicts", Some(Swizzle)),
    Variant::new("pipeline", "asynchronous copies", Some(Pipeline)),
    Variant::new("hopper", "tensor copies and wgmma", Some(Hopper)),
];
// ANCHOR_END: variants

/// Queues C = A B, each time that it is called.
pub type Multiply = Box<dyn Fn(&mut Operands) -> Result<()>>;

impl Method {
    /// Loads what this method needs to multiply on `stream`.
    pub fn load(self, stream: &Arc<CudaStream>) -> Result<Multiply> {
        match self {
            Cublas => cublas::load(stream),
            Plain => warps::load(stream, "tensor_plain", (64, 8), 0),
            Ldmatrix => warps::load(stream, "tensor_ldmatrix", (128, 128), 0),
            Swizzle => warps::load(stream, "tensor_swizzle", (128, 128), 0),
            Pipeline => warps::load(stream, "tensor_pipeline", (128, 128), 96 << 10),
            Hopper => hopper::load(stream),
        }
    }
}

/// Uploads A and B, and multiplies them in one way. The time is that of the product alone.
pub fn product(
    stream: &Arc<CudaStream>,
    method: Method,
    input: &Input,
) -> Result<(Vec<f32>, Time)> {
    let (multiply, mut operands) = (method.load(stream)?, Operands::upload(stream, input)?);
    let time = book_lab::time(stream, || multiply(&mut operands))?;
    Ok((operands.download()?, time))
}

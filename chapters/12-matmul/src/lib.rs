//! Chapter 12: the product of two matrices, and what limits a kernel's speed.
//!
//! The kernels are in `kernels/src/matmul.cu` and `kernels/src/matmul_tuned.cu`.

pub mod check;
pub mod cublas;
pub mod multiplier;
pub mod occupancy;

use std::sync::Arc;

use anyhow::Result;
pub use book_lab::Shape;
use book_lab::{Time, Variant};
use cudarc::cublas::CudaBlas;
use cudarc::driver::CudaStream;

use multiplier::Multiplier;

// ANCHOR: reference
/// The plain Rust answer, worked out in 64 bits.
pub fn reference(a: &[f32], b: &[f32], Shape { m, n, k }: Shape) -> Vec<f64> {
    let mut c = vec![0.0; m * n];
    for (a_row, c_row) in a.chunks(k).zip(c.chunks_mut(n)) {
        for (&a, b_row) in a_row.iter().zip(b.chunks(n)) {
            for (c, &b) in c_row.iter_mut().zip(b_row) {
                *c += f64::from(a) * f64::from(b);
            }
        }
    }
    c
}
// ANCHOR_END: reference

/// A way to multiply on the device. Each but the first is a kernel of ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Cublas,
    Uncoalesced,
    Coalesced,
    Tiles,
    Patches,
    Spills,
    Tuned,
}

use Method::*;

// ANCHOR: variants
pub const VARIANTS: &[Variant<Option<Method>>] = &[
    Variant::new("cpu", "three loops on one core", None),
    Variant::new("cublas", "NVIDIA's library", Some(Cublas)),
    Variant::new("uncoalesced", "a thread an element", Some(Uncoalesced)),
    Variant::new("coalesced", "a warp along a row", Some(Coalesced)),
    Variant::new("tiles", "tiles in shared memory", Some(Tiles)),
    Variant::new("patches", "a patch of C in registers", Some(Patches)),
    Variant::new("spills", "too few registers", Some(Spills)).only_when_named(),
    Variant::new("tuned", "wide loads, and two buffers", Some(Tuned)),
];
// ANCHOR_END: variants

/// Uploads A and B, and multiplies them in one way. The time is that of the product alone.
pub fn product(
    stream: &Arc<CudaStream>,
    method: Method,
    (a, b): (&[f32], &[f32]),
    shape: Shape,
) -> Result<(Vec<f32>, Time)> {
    let (a, b) = (stream.clone_htod(a)?, stream.clone_htod(b)?);
    // An element that nothing writes stays NaN, and fails the check.
    let mut c = stream.clone_htod(&vec![f32::NAN; shape.m * shape.n])?;
    let time = if method == Cublas {
        let blas = CudaBlas::new(stream.clone())?;
        book_lab::time(stream, || cublas::multiply(&blas, shape, &a, &b, &mut c))?
    } else {
        let multiplier = Multiplier::new(stream.context(), method, shape)?;
        book_lab::time(stream, || multiplier.multiply(stream, &a, &b, &mut c))?
    };
    Ok((stream.clone_dtoh(&c)?, time))
}

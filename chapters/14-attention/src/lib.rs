//! Chapter 14: softmax, and the attention that is built on it.
//!
//! The kernels are in `kernels/src/`: `softmax.cu`, and three files that start with `attention`.

pub mod attender;
pub mod check;
mod hopper;
mod inputs;
pub mod softmax;
pub mod softmaxer;

use std::sync::Arc;

use anyhow::Result;
use book_lab::{Time, Variant};
use cudarc::driver::CudaStream;

use attender::Attender;
pub use inputs::{download, Inputs, Shape};

// ANCHOR: reference
/// How many numbers a query, a key or a value has.
pub const HEAD: usize = 64;

/// The weight that a query gives to each of the keys.
pub fn weights(query: &[f32], keys: &[f32]) -> Vec<f64> {
    let score = |key: &[f32]| {
        let terms = query.iter().zip(key).map(|(&q, &k)| q as f64 * k as f64);
        terms.sum::<f64>() / (HEAD as f64).sqrt()
    };
    softmax::reference(&Vec::from_iter(keys.chunks(HEAD).map(score)))
}

/// One token's output, in 64 bits. `keys` and `values` have a row for each token that it may see.
pub fn reference([query, keys, values]: [&[f32]; 3]) -> [f64; HEAD] {
    let mut mix = [0.0; HEAD];
    for (weight, value) in weights(query, keys).iter().zip(values.chunks(HEAD)) {
        for (mix, &v) in mix.iter_mut().zip(value) {
            *mix += weight * v as f64;
        }
    }
    mix
}
// ANCHOR_END: reference

/// A way to attend on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Scores,
    Fused,
    Tensor,
    Tuned,
}

use Method::*;

// ANCHOR: variants
pub const VARIANTS: &[Variant<Option<Method>>] = &[
    Variant::new("cpu", "plain Rust, on one core", None),
    Variant::new("scores", "three kernels, and a table", Some(Scores)),
    Variant::new("fused", "one kernel, a tile at a time", Some(Fused)),
    Variant::new("tensor", "the same, on tensor cores", Some(Tensor)),
    Variant::new("tuned", "with wgmma and tensor copies", Some(Tuned)),
];
// ANCHOR_END: variants

/// Uploads the inputs, and attends in one way. The time is that of the kernels alone.
pub fn attention(
    stream: &Arc<CudaStream>,
    method: Method,
    inputs: &Inputs,
) -> Result<(Vec<f32>, Time)> {
    let mut attender = Attender::new(stream, method, inputs.shape)?;
    let (qkv, mut out) = (inputs.upload(stream)?, inputs.shape.output(stream)?);
    let time = book_lab::time(stream, || attender.attend(&qkv, &mut out))?;
    Ok((download(&out)?, time))
}

//! The matrices of a product: on the host as floats, and on the device as padded rows of halves.

use std::sync::Arc;

use anyhow::{ensure, Result};
use book_lab::Shape;
use cudarc::driver::{CudaSlice, CudaStream};
use half::f16;

// ANCHOR: input
/// `a` has m rows of k values. `b` is B transposed, so it has n rows of k.
pub struct Input {
    pub a: Vec<f32>,
    pub b: Vec<f32>,
    pub shape: Shape,
}
// ANCHOR_END: input

/// A, the transposed B, and C on the device. Each `u16` holds the bits of an `f16`.
pub struct Operands {
    pub(crate) a: CudaSlice<u16>,
    pub(crate) b: CudaSlice<u16>,
    pub(crate) c: CudaSlice<u16>,
    /// The shape that the kernels see, whose n and k are multiples of 8.
    pub(crate) padded: Shape,
    /// The columns of C that are not padding.
    columns: usize,
}

// ANCHOR: pad
/// The shape in which every row of A, B and C takes a multiple of 16 bytes.
pub fn padded(Shape { m, n, k }: Shape) -> Shape {
    let [n, k] = [n, k].map(|side| side.next_multiple_of(8));
    Shape { m, n, k }
}

/// Rounds rows of `columns` floats to halves, and pads them with zeros to `rows` of `pitch`.
pub fn to_halves(floats: &[f32], columns: usize, rows: usize, pitch: usize) -> Vec<u16> {
    let mut halves = vec![0; rows * pitch];
    for (from, to) in floats.chunks(columns).zip(halves.chunks_mut(pitch)) {
        for (&float, half) in from.iter().zip(to) {
            *half = f16::from_f32(float).to_bits();
        }
    }
    halves
}
// ANCHOR_END: pad

impl Operands {
    /// C starts as NaN, so an element that nothing writes fails the check.
    pub fn upload(stream: &Arc<CudaStream>, Input { a, b, shape }: &Input) -> Result<Self> {
        let fits = shape.checked()?.elements()[..2] == [a.len(), b.len()];
        ensure!(fits, "the matrices are not those of {shape}");
        let padded @ Shape { m, n, k } = padded(*shape);
        Ok(Self {
            a: stream.clone_htod(&to_halves(a, shape.k, m, k))?,
            b: stream.clone_htod(&to_halves(b, shape.k, n, k))?,
            c: stream.clone_htod(&vec![f16::NAN.to_bits(); m * n])?,
            padded,
            columns: shape.n,
        })
    }

    /// C, without its padding.
    pub fn download(&self) -> Result<Vec<f32>> {
        let halves = self.c.stream().clone_dtoh(&self.c)?;
        let rows = halves.chunks(self.padded.n);
        let kept = rows.flat_map(|row| &row[..self.columns]);
        Ok(kept.map(|&bits| f16::from_bits(bits).to_f32()).collect())
    }
}

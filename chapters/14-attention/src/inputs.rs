//! Queries, keys and values. The host keeps them as floats, and the device as the bits of halves.

use std::sync::Arc;

use anyhow::{ensure, Result};
use book_lab::random;
use cudarc::driver::{CudaSlice, CudaStream};
use half::f16;

use crate::HEAD;

/// Q, K, V and the output each have a row of [`HEAD`] numbers for each token, head after head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub heads: usize,
    pub tokens: usize,
}

impl Shape {
    /// Fails if a side is zero, or longer than a grid can cover.
    pub fn checked(self) -> Result<Self> {
        let Self { heads, tokens } = self;
        ensure!(heads > 0 && tokens > 0, "a size cannot be zero");
        ensure!(
            heads < 1 << 16 && tokens <= 1 << 20,
            "that is too large: there can be 65,535 heads, of 1,048,576 tokens"
        );
        Ok(self)
    }

    /// The rows of one matrix, over all the heads.
    pub fn rows(self) -> usize {
        self.heads * self.tokens
    }

    /// Two products, with a multiplication and an addition for each term that is not masked.
    pub fn operations(self) -> u64 {
        (2 * HEAD as u64) * self.rows() as u64 * (self.tokens as u64 + 1)
    }

    /// An output full of NaN, so that an element which nothing writes fails the check.
    pub fn output(self, stream: &Arc<CudaStream>) -> Result<CudaSlice<u16>> {
        Ok(stream.clone_htod(&vec![f16::NAN.to_bits(); self.rows() * HEAD])?)
    }
}

/// Each number is one that a half holds exactly.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub shape: Shape,
    pub q: Vec<f32>,
    pub k: Vec<f32>,
    pub v: Vec<f32>,
}

impl Inputs {
    /// Queries and keys from `-size` to `size`, and values from -1 to 1.
    pub fn random(seed: u64, shape: Shape, size: f32) -> Self {
        let matrix = |seed, size: f32| {
            let floats = random::floats(seed, shape.rows() * HEAD, -size..size);
            Vec::from_iter(floats.into_iter().map(|x| f16::from_f32(x).to_f32()))
        };
        let [q, k, v] = [(seed, size), (!seed, size), (seed ^ 1 << 40, 1.0)];
        let [q, k, v] = [q, k, v].map(|(seed, size)| matrix(seed, size));
        Self { shape, q, k, v }
    }

    /// Inputs in which every term counts. Each value is a 1 among zeros, and each group of 64 rows
    /// takes the 64 columns in an order of its own. So an element of the output is a sum of few
    /// weights, and no two tiles or heads have the same values.
    pub fn telling(seed: u64, shape: Shape) -> Self {
        let mut inputs = Self::random(seed, shape, 1.0);
        inputs.v.fill(0.0);
        for (number, group) in (0..).zip(inputs.v.chunks_mut(HEAD * HEAD)) {
            let lots = random::words(seed ^ number << 20, HEAD);
            let mut columns = Vec::from_iter(0..HEAD);
            columns.sort_by_key(|&column| lots[column]);
            for (value, column) in group.chunks_mut(HEAD).zip(columns) {
                value[column] = 1.0;
            }
        }
        inputs
    }

    // ANCHOR: seen
    /// A row's query, and the keys and values of its head up to its own.
    pub fn seen_by(&self, row: usize) -> [&[f32]; 3] {
        let first = row - row % self.shape.tokens;
        let (own, seen) = (row * HEAD..(row + 1) * HEAD, first * HEAD..(row + 1) * HEAD);
        [&self.q[own], &self.k[seen.clone()], &self.v[seen]]
    }
    // ANCHOR_END: seen

    /// Q, K and V, on the device.
    pub fn upload(&self, stream: &Arc<CudaStream>) -> Result<[CudaSlice<u16>; 3]> {
        let upload = |matrix: &[f32]| {
            let halves = matrix.iter().map(|&x| f16::from_f32(x).to_bits());
            stream.clone_htod(&Vec::from_iter(halves))
        };
        Ok([upload(&self.q)?, upload(&self.k)?, upload(&self.v)?])
    }
}

/// The device's halves, as floats.
pub fn download(halves: &CudaSlice<u16>) -> Result<Vec<f32>> {
    let bits = halves.stream().clone_dtoh(halves)?;
    Ok(Vec::from_iter(
        bits.iter().map(|&x| f16::from_bits(x).to_f32()),
    ))
}

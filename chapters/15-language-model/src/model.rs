//! GPT-2's weights, on the host or on the device.

use std::fmt;

use anyhow::{ensure, Result};
use book_lab::random;
use half::f16;

/// The sizes of a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// How many different tokens there are.
    pub vocabulary: usize,
    /// The most tokens that it can read.
    pub context: usize,
    /// The length of a token's vector.
    pub width: usize,
    /// The length of that vector between a layer's `up` and `down`.
    pub hidden: usize,
    pub heads: usize,
    pub layers: usize,
    /// What a layer norm adds to the variance, so that it never divides by zero.
    pub epsilon: f32,
}

impl Shape {
    /// The smallest of OpenAI's four, with 124 million weights.
    pub const GPT2: Self = Self {
        vocabulary: 50257,
        context: 1024,
        width: 768,
        hidden: 3072,
        heads: 12,
        layers: 12,
        epsilon: 1e-5,
    };

    /// Small enough for the emulator.
    pub const SMALL: Self = Self {
        vocabulary: 1001,
        width: 128,
        hidden: 512,
        heads: 2,
        layers: 2,
        ..Self::GPT2
    };

    /// Fails unless the sizes fit one another, and the kernels' 32-bit indices.
    pub fn check(&self) -> Result<()> {
        let (width, heads, context) = (self.width, self.heads, self.context);
        let sizes = [self.vocabulary, context, width, self.hidden, heads];
        ensure!(
            sizes.iter().all(|size| (1..1 << 24).contains(size))
                && (1..1 << 10).contains(&self.layers)
                && self.cache_len() < 1 << 31,
            "a size of the model is zero, or too large"
        );
        ensure!(
            width % heads == 0,
            "a width of {width} cannot be split into {heads} heads"
        );
        Ok(())
    }

    /// The numbers in its matrices. Each is read once for each new token.
    pub fn weights(&self) -> usize {
        (self.layers * (4 * self.width + 2 * self.hidden) + self.vocabulary) * self.width
    }

    /// The numbers in one layer's cache, when it is full.
    pub fn cache_len(&self) -> usize {
        self.context * 2 * self.width
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (layers, width, millions) = (self.layers, self.width, self.weights() as f64 / 1e6);
        write!(
            f,
            "{layers} layers of width {width}, and {millions:.1} million weights"
        )
    }
}

/// A matrix, row after row, and a bias for each row.
#[derive(Clone, Debug)]
pub struct Linear<M, V> {
    pub weights: M,
    pub bias: V,
}

/// What a layer norm multiplies by, and what it then adds.
#[derive(Clone, Debug)]
pub struct Norm<V> {
    pub gain: V,
    pub bias: V,
}

#[derive(Clone, Debug)]
pub struct Layer<M, V> {
    pub first_norm: Norm<V>,
    pub qkv: Linear<M, V>,
    pub out: Linear<M, V>,
    pub second_norm: Norm<V>,
    pub up: Linear<M, V>,
    pub down: Linear<M, V>,
}

/// A model whose matrices are kept as `M`, and whose other numbers are kept as `V`.
#[derive(Clone, Debug)]
pub struct Model<M = Vec<f32>, V = Vec<f32>> {
    pub shape: Shape,
    /// A row for each token. It is the first step's table and the last step's matrix.
    pub tokens: Linear<M, V>,
    /// A row for each position.
    pub positions: V,
    pub layers: Vec<Layer<M, V>>,
    pub last_norm: Norm<V>,
}

impl Model {
    /// Random weights, each of which an f16 holds exactly.
    pub fn seeded(shape: Shape, seed: u64) -> Self {
        let Shape { width, hidden, .. } = shape;
        let seeds = std::cell::Cell::new(seed << 16);
        let around = |middle: f32, reach: f32, len| {
            let seed = seeds.replace(seeds.get().wrapping_add(1));
            let mut values = random::floats(seed, len, middle - reach..middle + reach);
            round_to_f16(&mut values);
            values
        };
        // These ranges keep every vector's numbers near 1, so no part drowns another.
        let linear = |rows: usize, cols: usize| Linear {
            weights: around(0.0, (3.0 / cols as f32).sqrt(), rows * cols),
            bias: around(0.0, 0.2, rows),
        };
        let norm = || Norm {
            gain: around(1.0, 0.5, width),
            bias: around(0.0, 0.2, width),
        };
        let layer = |_| Layer {
            first_norm: norm(),
            qkv: linear(3 * width, width),
            out: linear(width, width),
            second_norm: norm(),
            up: linear(hidden, width),
            down: linear(width, hidden),
        };
        Self {
            shape,
            tokens: Linear {
                bias: vec![0.0; shape.vocabulary],
                ..linear(shape.vocabulary, width)
            },
            positions: around(0.0, 0.1, shape.context * width),
            layers: (0..shape.layers).map(layer).collect(),
            last_norm: norm(),
        }
    }

    /// `len` random tokens.
    pub fn seeded_text(&self, seed: u64, len: usize) -> Vec<u32> {
        let words = random::words(seed, len).into_iter();
        Vec::from_iter(words.map(|word| word % self.shape.vocabulary as u32))
    }

    /// Fails unless each part is as long as the shape says, which the kernels rely on.
    pub fn check_lengths(&self) -> Result<()> {
        self.shape.check()?;
        let Shape { width, hidden, .. } = self.shape;
        let norm = |norm: &Norm<Vec<f32>>| norm.gain.len() == width && norm.bias.len() == width;
        let linear = |linear: &Linear<Vec<f32>, Vec<f32>>, rows: usize, cols: usize| {
            linear.weights.len() == rows * cols && linear.bias.len() == rows
        };
        let layer = |layer: &Layer<_, _>| {
            (norm(&layer.first_norm) && norm(&layer.second_norm))
                && (linear(&layer.qkv, 3 * width, width) && linear(&layer.out, width, width))
                && (linear(&layer.up, hidden, width) && linear(&layer.down, width, hidden))
        };
        ensure!(
            (self.layers.len() == self.shape.layers && self.layers.iter().all(layer))
                && (linear(&self.tokens, self.shape.vocabulary, width) && norm(&self.last_norm))
                && self.positions.len() == self.shape.context * width,
            "the weights do not fit the model's shape"
        );
        Ok(())
    }

    /// Rounds the matrices as an f16 variant does, so that the reference has the same weights.
    pub fn round_matrices(&mut self) {
        let layers = self.layers.iter_mut();
        let linears = layers.flat_map(|l| [&mut l.qkv, &mut l.out, &mut l.up, &mut l.down]);
        for linear in linears.chain([&mut self.tokens]) {
            round_to_f16(&mut linear.weights);
        }
    }

    /// The same model, kept in another way. The parts are visited in the order of the fields.
    pub fn map<M, V>(
        &self,
        matrix: impl Fn(&[f32]) -> Result<M>,
        vector: impl Fn(&[f32]) -> Result<V>,
    ) -> Result<Model<M, V>> {
        let linear = |linear: &Linear<Vec<f32>, Vec<f32>>| {
            let (weights, bias) = (matrix(&linear.weights)?, vector(&linear.bias)?);
            anyhow::Ok(Linear { weights, bias })
        };
        let norm = |norm: &Norm<Vec<f32>>| {
            let (gain, bias) = (vector(&norm.gain)?, vector(&norm.bias)?);
            anyhow::Ok(Norm { gain, bias })
        };
        let layer = |layer: &Layer<_, _>| {
            Ok(Layer {
                first_norm: norm(&layer.first_norm)?,
                qkv: linear(&layer.qkv)?,
                out: linear(&layer.out)?,
                second_norm: norm(&layer.second_norm)?,
                up: linear(&layer.up)?,
                down: linear(&layer.down)?,
            })
        };
        Ok(Model {
            shape: self.shape,
            tokens: linear(&self.tokens)?,
            positions: vector(&self.positions)?,
            layers: self.layers.iter().map(layer).collect::<Result<_>>()?,
            last_norm: norm(&self.last_norm)?,
        })
    }
}

/// The bits of the nearest f16 to each value.
pub fn f16_bits(values: &[f32]) -> Vec<u16> {
    Vec::from_iter(values.iter().map(|&value| f16::from_f32(value).to_bits()))
}

fn round_to_f16(values: &mut [f32]) {
    for value in values {
        *value = f16::from_f32(*value).to_f32();
    }
}

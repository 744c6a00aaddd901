//! GPT-2 in plain Rust, worked out in 64 bits.

use crate::model::{Linear, Model, Norm};

/// A model, and what it keeps of the tokens that it has read.
pub struct Reference<'a> {
    model: &'a Model,
    /// For each layer and each token so far: its query, key and value.
    seen: Vec<Vec<Vec<f64>>>,
    position: usize,
}

/// A score for each token that might come next.
pub struct Logits {
    pub values: Vec<f64>,
    /// For each, the sum of its terms without their signs. Rounding errors grow with this.
    pub sizes: Vec<f64>,
}

impl Logits {
    /// The values, as a device would give them.
    pub fn rounded(&self) -> Vec<f32> {
        Vec::from_iter(self.values.iter().map(|&value| value as f32))
    }
}

/// The logits of the token that follows `text`, which has one token at least.
pub fn logits(model: &Model, text: &[u32]) -> Logits {
    let mut reference = Reference::new(model);
    reference.push(&text[..text.len() - 1]);
    reference.predict(text[text.len() - 1])
}

impl<'a> Reference<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            seen: vec![Vec::new(); model.shape.layers],
            position: 0,
        }
    }

    // ANCHOR: read
    /// Reads one more token, and returns its vector after the last layer.
    fn read(&mut self, token: u32) -> Vec<f64> {
        let (model, shape) = (self.model, self.model.shape);
        let mut x = row(&model.tokens.weights, token as usize, shape.width);
        add(&mut x, row(&model.positions, self.position, shape.width));
        for (layer, seen) in model.layers.iter().zip(&mut self.seen) {
            let normed = layer_norm(&layer.first_norm, &x, shape.epsilon);
            seen.push(linear(&layer.qkv, &normed));
            add(&mut x, linear(&layer.out, &attend(seen, shape.heads)));

            let normed = layer_norm(&layer.second_norm, &x, shape.epsilon);
            let hidden = Vec::from_iter(linear(&layer.up, &normed).into_iter().map(gelu));
            add(&mut x, linear(&layer.down, &hidden));
        }
        self.position += 1;
        layer_norm(&model.last_norm, &x, shape.epsilon)
    }
    // ANCHOR_END: read

    /// Reads some more tokens.
    pub fn push(&mut self, tokens: &[u32]) {
        for &token in tokens {
            self.read(token);
        }
    }

    /// Reads one more token, and scores those that might follow.
    pub fn predict(&mut self, token: u32) -> Logits {
        let x = self.read(token);
        let size = |row: &[f32]| dot(row, &x, f64::abs);
        let rows = self.model.tokens.weights.chunks(self.model.shape.width);
        Logits {
            values: linear(&self.model.tokens, &x),
            sizes: rows.map(size).collect(),
        }
    }
}

fn row(table: &[f32], index: usize, width: usize) -> Vec<f64> {
    Vec::from_iter(table[index * width..][..width].iter().map(|&v| v.into()))
}

fn add(x: &mut [f64], change: Vec<f64>) {
    x.iter_mut()
        .zip(change)
        .for_each(|(x, change)| *x += change);
}

/// The sum of `term(weight × x)`. With eight running sums, the CPU need not wait for each addition.
fn dot(weights: &[f32], x: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let ((weights, last_weights), (x, last_x)) = (weights.as_chunks::<8>(), x.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (weights, x) in weights.iter().zip(x) {
        sums = std::array::from_fn(|i| sums[i] + term(f64::from(weights[i]) * x[i]));
    }
    let rest = last_weights.iter().zip(last_x);
    rest.map(|(&w, x)| term(f64::from(w) * x)).chain(sums).sum()
}

fn linear(linear: &Linear<Vec<f32>, Vec<f32>>, x: &[f64]) -> Vec<f64> {
    let rows = linear.weights.chunks(x.len()).zip(&linear.bias);
    Vec::from_iter(rows.map(|(row, &bias)| dot(row, x, |term| term) + f64::from(bias)))
}

fn layer_norm(norm: &Norm<Vec<f32>>, x: &[f64], epsilon: f32) -> Vec<f64> {
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / x.len() as f64;
    let scale = (variance + f64::from(epsilon)).sqrt().recip();
    let one = |i: usize| (x[i] - mean) * scale * f64::from(norm.gain[i]) + f64::from(norm.bias[i]);
    (0..x.len()).map(one).collect()
}

fn gelu(x: f64) -> f64 {
    let slope = std::f64::consts::FRAC_2_PI.sqrt();
    x * (0.5 + 0.5 * (slope * (x + 0.044715 * x.powi(3))).tanh())
}

/// The last token's query, against every token's key and value.
fn attend(seen: &[Vec<f64>], heads: usize) -> Vec<f64> {
    let query = &seen[seen.len() - 1];
    let width = query.len() / 3;
    let size = width / heads;
    let mut mix = Vec::new();
    for head in (0..width).step_by(size).map(|first| first..first + size) {
        let score = |qkv: &Vec<f64>| {
            let terms = head.clone().map(|i| query[i] * qkv[width + i]);
            terms.sum::<f64>() / (size as f64).sqrt()
        };
        let scores = Vec::from_iter(seen.iter().map(score));
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        let weights = Vec::from_iter(scores.iter().map(|score| (score - top).exp()));
        let total: f64 = weights.iter().sum();
        mix.extend(head.map(|i| {
            let terms = weights.iter().zip(seen);
            terms.map(|(w, qkv)| w * qkv[2 * width + i]).sum::<f64>() / total
        }));
    }
    mix
}

//! Rows of scores, for the kernels that take a softmax of them.

use crate::Lab;

/// Rows and their lengths, for a kernel with a warp for each row.
pub const SIZES: [(usize, usize); 7] = [
    (4, 3),
    (2, 32),
    (4, 1),
    (8, 33),
    (8, 197),
    (4, 5003),
    (16, 2048),
];

/// Rows of `n` scores. If they are `awkward`, some rows are near 1000 and some near -1000, and
/// many scores are masked, but never all of a row's.
pub fn rows(lab: &mut Lab, rows: usize, n: usize, awkward: bool) -> Vec<f32> {
    let mut scores = lab.floats(rows * n, -4..=4);
    for (index, row) in scores.chunks_mut(n).enumerate().filter(|_| awkward) {
        let shown = lab.words(n, 0..=3);
        for (i, score) in row.iter_mut().enumerate() {
            *score += [0.0, 1000.0, -1000.0, 0.0][index % 4];
            if shown[i] == 0 && i != (n - 1 + index) % n {
                *score = f32::NEG_INFINITY;
            }
        }
    }
    scores
}

/// A row's top, and the sum of each `exp(score - top)` times the `value` at its index.
pub fn weigh(row: &[f32], value: impl Fn(usize) -> f32) -> (f64, f64) {
    let top = f64::from(row.iter().copied().fold(f32::MIN, f32::max));
    let term = |i: usize| (f64::from(row[i]) - top).exp() * f64::from(value(i));
    (top, (0..row.len()).map(term).sum())
}

//! How far rounding may take a result from the reference's.

use anyhow::{bail, ensure, Result};

use crate::{weights, HEAD};

// ANCHOR: softmax
/// The most that one rounding changes a float, as a share of its size.
const FLOAT: f64 = 1.0 / (1 << 24) as f64;

/// For a weight of a softmax of `columns` scores.
pub fn softmax_tolerance(weight: f64, columns: usize) -> f64 {
    let too_small = f64::from(f32::MIN_POSITIVE);
    // An error in an exponent grows with the exponent, which is the score's distance from the top.
    let distance = -(weight + too_small).ln();
    // For each of its scores, a thread may rescale its sum and add to it.
    let roundings = 4.0 * distance + 6.0 * (columns / 256) as f64 + 200.0;
    weight * roundings * FLOAT + too_small
}
// ANCHOR_END: softmax

// ANCHOR: flat
/// For a row of equal scores. Each term is exactly 1, and a float can count those up to 2²⁴.
pub fn flat_tolerance(columns: usize) -> f64 {
    let weight = 1.0 / columns as f64;
    match columns <= 1 << 24 {
        true => weight * 4.0 * FLOAT, // For the division, and a last multiplication.
        false => softmax_tolerance(weight, columns),
    }
}
// ANCHOR_END: flat

// ANCHOR: attention
/// The same for a half, and the most that it changes one that is too small for full precision.
const HALF: f64 = 1.0 / (1 << 11) as f64;
const TINY_HALF: f64 = 1.0 / (1 << 25) as f64;

/// For each number of one token's output.
pub fn tolerance([query, keys, values]: [&[f32]; 3]) -> [f64; HEAD] {
    let weights = weights(query, keys);
    let largest = |numbers: &[f32]| numbers.iter().fold(0f32, |a, b| a.max(b.abs())) as f64;
    // A score is an eighth of a sum of 64 terms. Each may cost two roundings of that sum.
    let score_error = 8.0 * largest(query) * largest(keys) * 128.0 * FLOAT;
    let sums = (3 * weights.len() + 400) as f64 * FLOAT;
    // Each weight is rounded to a half, and so is the result.
    let share = 2.0 * HALF + (2.0 * score_error).exp_m1() + sums;
    let floor = TINY_HALF * weights.iter().copied().fold(0.0, f64::max);

    let mut errors = [TINY_HALF; HEAD];
    for (weight, value) in weights.iter().zip(values.chunks(HEAD)) {
        for (error, &v) in errors.iter_mut().zip(value) {
            *error += (weight * share + floor).min(1.0) * v.abs() as f64;
        }
    }
    errors
}
// ANCHOR_END: attention

/// Fails unless each element of a matrix of so many `columns` is within the tolerance that is given
/// for its index. A NaN is near nothing.
pub fn check(
    found: &[f32],
    expected: &[f64],
    columns: usize,
    tolerance: impl Fn(usize) -> f64,
) -> Result<()> {
    ensure!(found.len() == expected.len(), "it is of another size");
    let is_near = |i: usize| (f64::from(found[i]) - expected[i]).abs() <= tolerance(i);
    match (0..found.len()).find(|&i| !is_near(i)) {
        None => Ok(()),
        Some(i) => {
            let (row, column) = (i / columns, i % columns);
            let (found, expected) = (found[i], expected[i] as f32);
            bail!("[{row}][{column}] is {found}, and should be {expected}")
        }
    }
}

//! Inputs whose product is exact, and how far rounding may take the product of any others.

use anyhow::{ensure, Result};
use book_lab::random;

use crate::{reference, Shape};

// ANCHOR: inputs
/// Random A and B, of whole numbers that are never 0. They are so small that no sum of `k`
/// products can pass 2²⁴, so a float holds every sum exactly, whatever the order of the terms.
pub fn exact_inputs(seed: u64, shape: Shape) -> (Vec<f32>, Vec<f32>) {
    let largest = ((1 << 24) / shape.k as u32).isqrt();
    let number = |word: u32| {
        let size = (word / 2 % largest + 1) as f32;
        [size, -size][word as usize % 2]
    };
    let matrix = |seed, len| random::words(seed, len).into_iter().map(number).collect();
    let [a, b, _] = shape.elements();
    (matrix(seed, a), matrix(!seed, b))
}
// ANCHOR_END: inputs

// ANCHOR: tolerance
/// For each element of C, the sum of its terms' sizes. No sum along the way is larger.
pub fn magnitudes(a: &[f32], b: &[f32], shape: Shape) -> Vec<f64> {
    let sizes = |matrix: &[f32]| Vec::from_iter(matrix.iter().map(|x| x.abs()));
    reference(&sizes(a), &sizes(b), shape)
}

/// The worst that `k` roundings can do to an element of C. One more covers the reference's own.
pub fn tolerance(k: usize, magnitude: f64) -> f64 {
    (k + 1) as f64 * magnitude / f64::from(1 << 24)
}
// ANCHOR_END: tolerance

/// Fails unless each element of C, which has `n` columns, is within the tolerance that is given
/// for its index. A NaN is near nothing.
pub fn check(
    found: &[f32],
    expected: &[f64],
    n: usize,
    tolerance: impl Fn(usize) -> f64,
) -> Result<()> {
    ensure!(found.len() == expected.len(), "it is of another size");
    for (i, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        ensure!(
            (f64::from(found) - expected).abs() <= tolerance(i),
            "{} is {found}, and should be within {:.1e} of {expected}",
            place(i, n),
            tolerance(i),
        );
    }
    Ok(())
}

/// Where an element of a matrix is, counting from 1 as a spreadsheet does.
pub fn place(index: usize, columns: usize) -> String {
    format!(
        "row {}, column {}",
        index / columns + 1,
        index % columns + 1
    )
}

//! The softmax of each row of a matrix: its reference, its ladder and its inputs.

use std::sync::Arc;

use anyhow::Result;
use book_lab::{random, Time, Variant};
use cudarc::driver::CudaStream;

use crate::check::{self, flat_tolerance, softmax_tolerance};
pub use crate::softmaxer::Method;
use crate::softmaxer::Softmaxer;

// ANCHOR: reference
/// Turns one row of scores into weights that add up to 1.
pub fn reference(scores: &[f64]) -> Vec<f64> {
    let top = scores.iter().copied().fold(f64::MIN, f64::max);
    let terms = Vec::from_iter(scores.iter().map(|score| (score - top).exp()));
    let sum: f64 = terms.iter().sum();
    Vec::from_iter(terms.iter().map(|term| term / sum))
}
// ANCHOR_END: reference

/// The reference, for each row of a matrix.
pub fn of_rows(scores: &[f32], columns: usize) -> Vec<f64> {
    let row = |row: &[f32]| reference(&Vec::from_iter(row.iter().map(|&x| f64::from(x))));
    scores.chunks(columns).flat_map(row).collect()
}

use Method::*;

// ANCHOR: variants
pub const VARIANTS: &[Variant<Option<Method>>] = &[
    Variant::new("cpu", "plain Rust, on one core", None),
    Variant::new("softmax-naive", "it can overflow", Some(Naive)),
    Variant::new("softmax-passes", "three passes", Some(Passes)),
    Variant::new("softmax-online", "two passes", Some(Online)),
    Variant::new("softmax-tuned", "a row in registers", Some(Tuned)),
];
// ANCHOR_END: variants

/// Scores within 1 of `offset`, with a peak near one end of each row. The second row is all zeros:
/// nothing in its sum rounds, so a lost term shows however long the row is.
pub fn random_scores(seed: u64, rows: usize, columns: usize, offset: f32) -> Vec<f32> {
    let mut scores = random::floats(seed, rows * columns, -1.0..1.0);
    for (i, row) in scores.chunks_mut(columns).enumerate() {
        let inward = i / 2 % columns;
        row[[columns - 1 - inward, inward][i % 2]] = (columns as f32).ln();
        row.iter_mut().for_each(|score| *score += offset);
        if i == 1 {
            row.fill(0.0);
        }
    }
    scores
}

/// Uploads the scores, and takes their softmax in one way. The time is that of the kernel alone.
pub fn softmax(
    stream: &Arc<CudaStream>,
    method: Method,
    scores: &[f32],
    columns: usize,
) -> Result<(Vec<f32>, Time)> {
    let softmaxer = Softmaxer::new(stream.context(), method, columns)?;
    let input = stream.clone_htod(scores)?;
    let mut output = stream.clone_htod(&vec![f32::NAN; scores.len()])?;
    let time = book_lab::time(stream, || softmaxer.run(stream, &input, &mut output))?;
    Ok((stream.clone_dtoh(&output)?, time))
}

/// Fails unless every weight is within its tolerance.
pub fn check(found: &[f32], expected: &[f64], columns: usize) -> Result<()> {
    let is_flat = |row: &[f64]| row.iter().all(|&weight| weight == row[0]);
    let flat = Vec::from_iter(expected.chunks(columns).map(is_flat));
    let tolerance = |i: usize| match flat[i / columns] {
        true => flat_tolerance(columns),
        false => softmax_tolerance(expected[i], columns),
    };
    check::check(found, expected, columns, tolerance)
}

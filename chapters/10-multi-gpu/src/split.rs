//! Dividing the elements into shares.

use std::num::NonZeroU32;
use std::ops::Range;

// ANCHOR: shares
/// Cuts `0..n` into one range for each weight, in proportion. Some may be empty.
pub fn shares(n: usize, weights: &[NonZeroU32]) -> Vec<Range<usize>> {
    let total: u128 = weights.iter().map(|weight| u128::from(weight.get())).sum();
    let (mut so_far, mut start) = (0, 0);
    let mut shares = Vec::new();
    for weight in weights {
        so_far += u128::from(weight.get());
        let end = (n as u128 * so_far / total) as usize;
        shares.push(start..end);
        start = end;
    }
    shares
}
// ANCHOR_END: shares

//! Inputs whose sums are exact, and how far rounding may take the product of any others.

use anyhow::{ensure, Result};
use book_lab::{random, same, Shape};
use half::f16;

use crate::operands::Input;
use crate::reference;

/// Random A and B, each value made from 32 random bits.
fn random_input(seed: u64, shape: Shape, value: fn(u32) -> f32) -> Input {
    let matrix = |seed, len| random::words(seed, len).into_iter().map(value).collect();
    let [a, b, _] = shape.elements();
    let (a, b) = (matrix(seed, a), matrix(!seed, b));
    Input { a, b, shape }
}

// ANCHOR: exact
/// Every value is 1 or 2, of either sign. No term is 0, and no sum rounds in 32 bits.
pub fn whole_numbers(seed: u64, shape: Shape) -> Input {
    random_input(seed, shape, |bits| {
        [-2.0, -1.0, 1.0, 2.0][bits as usize % 4]
    })
}

/// Fails unless each element is the reference's, rounded once to an `f16`.
pub fn check_exact(found: &[f32], expected: &[f64]) -> Result<()> {
    let rounded = expected.iter().map(|&sum| f16::from_f64(sum).to_f32());
    same(found, &Vec::from_iter(rounded))
}
// ANCHOR_END: exact

/// Values from −1 to 1, which use all of an `f16`'s bits.
pub fn fractions(seed: u64, shape: Shape) -> Input {
    random_input(seed, shape, |bits| {
        f16::from_f32(bits as i32 as f32 / 2f32.powi(31)).to_f32()
    })
}

// ANCHOR: tolerance
/// How far an element may be from `exact`, if its `k` terms' sizes add up to `magnitude`.
pub fn tolerance(k: usize, magnitude: f64, exact: f64) -> f64 {
    let in_the_sum = k as f64 * magnitude / 2f64.powi(22);
    let in_the_result = (exact.abs() + in_the_sum) / 2f64.powi(11) + 2f64.powi(-25);
    in_the_sum + in_the_result
}
// ANCHOR_END: tolerance

/// A check that fails unless each element of C is within its tolerance. A NaN is near nothing.
pub fn near(input @ Input { a, b, shape }: &Input) -> impl Fn(&[f32]) -> Result<()> {
    let [a, b] = [a, b].map(|matrix| matrix.iter().map(|x| x.abs()).collect());
    let shape = *shape;
    let (exact, magnitudes) = (reference(input), reference(&Input { a, b, shape }));
    move |found| {
        ensure!(found.len() == exact.len(), "it is of another size");
        for (i, (&found, &exact)) in found.iter().zip(&exact).enumerate() {
            let allowed = tolerance(shape.k, magnitudes[i], exact);
            ensure!(
                (f64::from(found) - exact).abs() <= allowed,
                "value {i} is {found}, more than {allowed:.1e} from {exact}"
            );
        }
        Ok(())
    }
}

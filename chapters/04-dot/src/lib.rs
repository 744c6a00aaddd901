//! Chapter 4: the dot product, and other ways to make one number of many.
//!
//! The kernels are in `kernels/src/dot.cu`.

pub mod barriers;
pub mod reducer;
pub mod spaces;
pub mod sum;

/// The launches of the two small demonstrations, and their references, in one place.
pub mod tour {
    pub use crate::barriers::{reference as votes_reference, votes};
    pub use crate::spaces::{reference as spaces_reference, run as spaces};
}

use anyhow::{ensure, Result};
use book_lab::{numbers, units, Real, Variant};

// ANCHOR: reference
/// The plain Rust answer, worked out in 64 bits whatever the inputs are.
pub fn reference<T: Real>(a: &[T], b: &[T]) -> f64 {
    let products = a.iter().zip(b).map(|(&a, &b)| a.into() * b.into());
    products.fold(0.0, |total, product| total + product)
}
// ANCHOR_END: reference

/// A way to add up the threads' shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Tree,
    Float,
    Shuffle,
    Tuned,
}

// ANCHOR: variants
/// The ladder. The first rung has no kernel: it is the reference.
pub const VARIANTS: &[Variant<Option<Method>>] = &[
    Variant::new("cpu", "one loop on one core", None),
    Variant::new("tree", "a tree in shared memory", Some(Method::Tree)),
    Variant::new("shuffle", "a tree in registers", Some(Method::Shuffle)),
    Variant::new("tuned", "wide loads, and one launch", Some(Method::Tuned)),
    Variant::new("float", "the tree, in 32 bits", Some(Method::Float)).only_when_named(),
];
// ANCHOR_END: variants

impl Method {
    /// Threads in a block, unless `--block` says otherwise.
    pub fn threads(self) -> u32 {
        match self {
            Self::Tuned => 512,
            _ => 256,
        }
    }

    /// Fails if the method cannot work in blocks of `threads`.
    pub fn accepts(self, threads: u32) -> Result<()> {
        ensure!(
            (1..=1024).contains(&threads),
            "a block holds from 1 to 1024 threads"
        );
        ensure!(
            threads.is_multiple_of(32) || matches!(self, Self::Tree | Self::Float),
            "its shuffles need whole warps, so the block must be a multiple of 32"
        );
        Ok(())
    }
}

/// The classic inputs: `a[i] = i` and `b[i] = 2i`.
pub fn inputs(n: usize) -> (Vec<f32>, Vec<f32>) {
    (0..n).map(|i| (i as f32, 2.0 * i as f32)).unzip()
}

// ANCHOR: check
/// The sum of the products' absolute values. Rounding errors grow with this.
pub fn magnitude<T: Real>(a: &[T], b: &[T]) -> f64 {
    let products = a.iter().zip(b).map(|(&a, &b)| a.into() * b.into());
    products.map(f64::abs).sum()
}

/// How far rounding alone may take a sum of `n` terms from the reference.
pub fn tolerance(method: Method, n: usize, magnitude: f64) -> f64 {
    match method {
        Method::Float => 1e-4 * magnitude,
        // The worst that n roundings can do, in the kernel and again in the reference.
        _ => (n + 1) as f64 * f64::EPSILON * magnitude + f64::MIN_POSITIVE,
    }
}

/// Fails unless `found` is within `tolerance` of `expected`. A NaN always fails.
pub fn check(found: f64, expected: f64, tolerance: f64) -> Result<()> {
    ensure!(
        (found - expected).abs() <= tolerance,
        "it gave {found}, and should be within {tolerance:.1e} of {expected}"
    );
    Ok(())
}
// ANCHOR_END: check

/// A total as it is printed: a whole number with commas between its thousands, any other as it is.
pub fn grouped(total: f64) -> String {
    if total.fract() == 0.0 && (0.0..1e16).contains(&total) {
        units::count(total as u64)
    } else {
        numbers::show(total)
    }
}

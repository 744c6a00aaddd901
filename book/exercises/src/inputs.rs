//! Random inputs, which are the same on every machine for the same seed.

use std::ops::RangeInclusive;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// A source of them.
pub struct Inputs(Xoshiro256PlusPlus);

impl Inputs {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn words(&mut self, len: usize, range: RangeInclusive<u32>) -> Vec<u32> {
        let word = |_| self.0.random_range(range.clone());
        (0..len).map(word).collect()
    }

    pub fn floats(&mut self, len: usize, range: RangeInclusive<i32>) -> Vec<f32> {
        let float = |_| self.0.random_range(range.clone()) as f32;
        (0..len).map(float).collect()
    }

    /// The bits of each argument's values, in a case that is described as data.
    pub fn arguments(&mut self, case: &book_plan::Case) -> Vec<Vec<u64>> {
        let make = |argument: &book_plan::Value| argument.make(&mut || self.0.random());
        case.arguments.iter().map(make).collect()
    }
}

//! Random data that is the same on every machine for the same seed.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};

/// A generator whose output rand promises not to change.
pub fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// `len` bytes, every value equally likely.
pub fn bytes(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    generator(seed).fill_bytes(&mut bytes);
    bytes
}

/// `len` 32-bit words, every value equally likely.
pub fn words(seed: u64, len: usize) -> Vec<u32> {
    let mut generator = generator(seed);
    (0..len).map(|_| generator.next_u32()).collect()
}

/// `len` floats that are whole numbers from 1 to 256, so that sums of their products are exact.
pub fn whole_floats(seed: u64, len: usize) -> Vec<f32> {
    let mut generator = generator(seed);
    let float = |_| f32::from(generator.random::<u8>()) + 1.0;
    (0..len).map(float).collect()
}

/// `len` floats, spread evenly over `range`.
pub fn floats(seed: u64, len: usize, range: Range<f32>) -> Vec<f32> {
    let mut generator = generator(seed);
    let float = |_| range.start + (range.end - range.start) * generator.random::<f32>();
    (0..len).map(float).collect()
}

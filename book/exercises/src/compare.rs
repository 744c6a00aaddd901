//! Comparing an answer's output with the right one.

use std::fmt::Debug;

use anyhow::Result;

use crate::verdict::fail;

/// A type with a value that no right answer gives. Outputs start full of it.
pub trait Poison: Copy + Debug + PartialEq {
    const POISON: Self;

    /// As a trace has them.
    fn bits(self) -> u64;

    fn is_poison(self) -> bool {
        self.bits() == Self::POISON.bits()
    }
}

impl Poison for u32 {
    const POISON: Self = 0xdead_beef;

    fn bits(self) -> u64 {
        self.into()
    }
}

impl Poison for u64 {
    const POISON: Self = 0xdead_beef_dead_beef;

    fn bits(self) -> u64 {
        self
    }
}

impl Poison for f32 {
    /// A NaN, which spoils any sum that it gets into.
    const POISON: Self = f32::from_bits(0x7fc0_beef);

    fn bits(self) -> u64 {
        self.to_bits().into()
    }
}

/// Where `expected` is poison, the value must have been left alone.
pub fn same<T: Poison>(name: &str, found: &[T], expected: &[T]) -> Result<()> {
    compare(name, found, expected, |_| String::new())
}

/// The same, for rows that start `pitch` values apart.
pub fn same_picture<T: Poison>(name: &str, pitch: u32, found: &[T], expected: &[T]) -> Result<()> {
    let pitch = pitch as usize;
    let place = |i| format!(", at x = {} and y = {},", i % pitch, i / pitch);
    compare(name, found, expected, place)
}

/// The same, for a result that is one number.
pub fn same_value<T: Poison>(name: &str, found: T, expected: T) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    fail("wrong", format!("{name} {}", differs(found, expected)))
}

/// For results that round: each must be `within` so much of what is `expected`.
pub fn near(name: &str, found: &[f32], expected: &[f64], within: f64) -> Result<()> {
    let is_near = |i: usize| (f64::from(found[i]) - expected[i]).abs() <= within;
    let wrong = (0..expected.len()).filter(|&i| !is_near(i));
    wrong_values(wrong, expected.len(), |i| {
        format!("{name}[{i}] {}", differs(found[i], expected[i] as f32))
    })
}

fn compare<T: Poison>(
    name: &str,
    found: &[T],
    expected: &[T],
    place: impl Fn(usize) -> String,
) -> Result<()> {
    let (len, all) = (found.len(), expected.len());
    if len != all {
        let message = format!("{name} has {len} values, and should have {all}.");
        return fail("wrong", message);
    }
    let agree = |a: T, b: T| a == b || a.is_poison() && b.is_poison();
    let wrong = (0..all).filter(|&i| !agree(found[i], expected[i]));
    wrong_values(wrong, all, |i| {
        format!("{name}[{i}]{} {}", place(i), differs(found[i], expected[i]))
    })
}

/// Fails if any of `all` values is `wrong`, with what `describe` says of the first.
pub fn wrong_values(
    mut wrong: impl Iterator<Item = usize>,
    all: usize,
    describe: impl Fn(usize) -> String,
) -> Result<()> {
    let Some(first) = wrong.next().map(describe) else {
        return Ok(());
    };
    let count = 1 + wrong.count();
    fail("wrong", format!("{first}\nWrong values: {count} of {all}."))
}

fn differs<T: Poison>(found: T, expected: T) -> String {
    let shown = |value: T| (format!("{value:?}"), value.is_poison());
    difference(shown(found), shown(expected))
}

/// Each value comes as its text, and whether it is the poison.
pub fn difference(found: (String, bool), expected: (String, bool)) -> String {
    match (found, expected) {
        ((found, _), (_, true)) => format!("is {found}, and should have been left alone."),
        ((found, true), (expected, _)) => format!(
            "is {found}, and should be {expected}. That is the checker's poison: nothing \
             wrote this value, or it came from one that nothing wrote."
        ),
        ((found, _), (expected, _)) if is_rounding(&found, &expected) => format!(
            "is {found}, and should be {expected}. So small a difference comes from rounding: \
             another order of operations, or a fused multiply-add."
        ),
        ((found, _), (expected, _)) => format!("is {found}, and should be {expected}."),
    }
}

/// Whether two numbers differ only in a float's last bits. Whole numbers are never said to.
fn is_rounding(found: &str, expected: &str) -> bool {
    let (Ok(found), Ok(expected)) = (found.parse::<f64>(), expected.parse::<f64>()) else {
        return false;
    };
    let has_fraction = found.fract() != 0.0 || expected.fract() != 0.0;
    has_fraction && (found - expected).abs() < 1e-6 * expected.abs()
}

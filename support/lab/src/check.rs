//! Comparing a variant's output with the reference's.

use std::fmt::Debug;

use anyhow::{bail, ensure, Result};

/// Fails, naming the first difference, unless the slices are equal. A NaN equals nothing.
pub fn same<T: PartialEq + Debug>(found: &[T], expected: &[T]) -> Result<()> {
    let len = expected.len();
    ensure!(
        found.len() == len,
        "there are {} values and should be {len}",
        found.len()
    );
    let mut wrong = (0..len).filter(|&i| found[i] != expected[i]);
    let Some(i) = wrong.next() else {
        return Ok(());
    };
    bail!(
        "{} of {len} values differ; value {i} is {:?} and should be {:?}",
        1 + wrong.count(),
        found[i],
        expected[i],
    )
}

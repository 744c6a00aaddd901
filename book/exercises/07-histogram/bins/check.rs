use anyhow::Result;

use crate::{
    compare::same,
    counts::{at_least, SHARED_ACCESSES},
    launch::Shape,
    Lab,
};

pub fn check(lab: &mut Lab) -> Result<()> {
    // Each thread may have a set of bins, and one thread may add up a bin from each set.
    lab.sharing.spare = 1024;
    // These two come first so that the mistakes are found one at a time.
    let first = [(64, Shape::line(1, 64)), (64, Shape::line(2, 32))];
    for (n, shape) in first.into_iter().chain(Shape::any_grid()) {
        count(lab, n, shape)?;
    }
    // The limits are for this last case.
    count(lab, 16_384, Shape::line(8, 256))?;
    let otherwise = "the blocks do not count in bins of their own, in shared memory.";
    at_least(8 * 10, &SHARED_ACCESSES, otherwise)
}

fn count(lab: &mut Lab, n: usize, shape: Shape) -> Result<()> {
    lab.case(format!("n = {n}, with {shape}"))?;
    let (all, mut expected) = (lab.words(n, 0..=u32::MAX), lab.words(10, 0..=99));
    let (values, counts) = (lab.upload(&all)?, lab.upload(&expected)?);
    lab.launch("bins", shape, &[&values, &n, &counts])?;
    for value in all {
        expected[value as usize % 10] += 1;
    }
    same("counts", &lab.download(&counts)?, &expected)
}

use anyhow::Result;

use crate::{compare::same_value, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    // One thread may add up the totals of its block.
    lab.sharing.spare = 1024;
    for (n, shape) in Shape::any_grid() {
        tally(lab, n, shape)?;
    }
    // The limits are for this last case.
    tally(lab, 65_536, Shape::line(4, 256))
}

fn tally(lab: &mut Lab, n: usize, shape: Shape) -> Result<()> {
    lab.case(format!("n = {n}, with {shape}"))?;
    let (all, already) = (lab.words(n, 0..=1), lab.words(1, 0..=99));
    let (votes, yes) = (lab.upload(&all)?, lab.upload(&already)?);
    lab.launch("tally", shape, &[&votes, &n, &yes])?;
    same_value(
        "*yes",
        lab.download(&yes)?[0],
        all.iter().chain(&already).sum(),
    )
}

use anyhow::Result;

use crate::{
    compare::same_value,
    counts::{at_most, ATOMICS, GLOBAL_ATOMICS, SECTORS},
    launch::Shape,
    Lab,
};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (n, shape) in Shape::any_grid() {
        tally(lab, n, shape)?;
    }
    tally(lab, 65_536, Shape::line(4, 256))?;
    at_most(&GLOBAL_ATOMICS, 4)?;
    at_most(&ATOMICS, 4 * 256 + 4)?;
    at_most(&SECTORS, 65_536 / 8 + 4)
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

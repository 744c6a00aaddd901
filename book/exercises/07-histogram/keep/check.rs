use anyhow::Result;

use crate::{
    compare::{same, same_value},
    launch::Shape,
    Lab,
};

pub fn check(lab: &mut Lab) -> Result<()> {
    // One thread may add up the counts of its block, to reserve room for them all.
    lab.sharing.busiest_with_shared = f64::INFINITY;
    for (n, shape) in Shape::any_grid() {
        let limit = lab.words(1, 20..=70)[0];
        let mut all = lab.words(n, 0..=99);
        // The two ends are kept, so that a loop which misses one is seen.
        (all.iter_mut().step_by(n.max(2) - 1)).for_each(|end| *end += 100);
        filter(lab, &all, limit, shape)?;
    }
    // All are kept, none is, and half of values that an `int` or a `float` cannot hold.
    let mut all = lab.words(5000, 1..=u32::MAX);
    all[..2].copy_from_slice(&[u32::MAX, (1 << 31) + 1]);
    for limit in [0, u32::MAX, 1 << 31] {
        filter(lab, &all, limit, Shape::line(1, 64))?;
    }
    Ok(())
}

fn filter(lab: &Lab, all: &[u32], limit: u32, shape: Shape) -> Result<()> {
    let n = all.len();
    lab.case(format!("n = {n} and limit = {limit}, with {shape}"))?;
    let mut expected: Vec<u32> = all.iter().copied().filter(|&x| x > limit).collect();
    let (values, count) = (lab.upload(all)?, lab.upload(&[0u32])?);
    let kept = lab.output::<u32>(expected.len())?;
    lab.launch("keep", shape, &[&values, &n, &limit, &kept, &count])?;
    same_value("*count", lab.download(&count)?[0], expected.len() as u32)?;
    let mut found = lab.download(&kept)?;
    found.sort();
    expected.sort();
    same("Once sorted, kept", &found, &expected)
}

use anyhow::Result;

use crate::{
    compare::{same, same_value},
    counts::threads_share_the_work,
    launch::Shape,
    Lab,
};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (n, shape) in Shape::any_grid() {
        let limit = lab.words(1, 20..=70)[0];
        lab.case(format!("n = {n} and limit = {limit}, with {shape}"))?;
        let mut all = lab.words(n, 0..=99);
        // The two ends are kept, so that a loop which misses one is seen.
        all.iter_mut()
            .step_by(n.max(2) - 1)
            .for_each(|end| *end += 100);
        let mut expected: Vec<u32> = all.iter().copied().filter(|&x| x > limit).collect();
        let (values, count) = (lab.upload(&all)?, lab.upload(&[0u32])?);
        let kept = lab.output::<u32>(expected.len())?;
        lab.launch("keep", shape, &[&values, &n, &limit, &kept, &count])?;
        same_value("*count", lab.download(&count)?[0], expected.len() as u32)?;
        let mut found = lab.download(&kept)?;
        found.sort();
        expected.sort();
        same("Once sorted, kept", &found, &expected)?;
    }
    threads_share_the_work()
}

use anyhow::Result;

use crate::{compare::same, counts::threads_share_the_work, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (n, shape) in Shape::any_grid() {
        lab.case(format!("n = {n}, with {shape}"))?;
        let values = lab.floats(n, -9999..=9999);
        let expected: Vec<f32> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let (x, steps) = (lab.upload(&values)?, lab.output::<f32>(expected.len())?);
        lab.launch("differences", shape, &[&x, &steps, &n])?;
        same("steps", &lab.download(&steps)?, &expected)?;
    }
    threads_share_the_work()
}

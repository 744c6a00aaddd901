use anyhow::Result;

use crate::{compare::same, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (n, shape) in Shape::any_grid() {
        lab.case(format!("n = {n}, with {shape}"))?;
        let values = lab.floats_for(shape, n);
        let expected: Vec<f32> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let (x, steps) = (lab.upload(&values)?, lab.output::<f32>(expected.len())?);
        lab.launch("differences", shape, &[&x, &steps, &n])?;
        same("steps", &lab.download(&steps)?, &expected)?;
    }
    Ok(())
}

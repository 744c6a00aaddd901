use anyhow::Result;

use crate::{compare::same, counts::threads_share_the_work, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (blocks, threads) in [(1, 8), (2, 4), (1, 1), (7, 1), (3, 100), (5, 96), (2, 1024)] {
        let (n, shape) = ((blocks * threads) as usize, Shape::line(blocks, threads));
        lab.case(format!("{n} elements, with {shape}"))?;
        let mut values = lab.floats(n, -9999..=9999);
        let (input, output) = (lab.upload(&values)?, lab.output::<f32>(n)?);
        lab.launch("reverse", shape, &[&input, &output])?;
        same("input", &lab.download(&input)?, &values)?;
        values.reverse();
        same("output", &lab.download(&output)?, &values)?;
    }
    threads_share_the_work()
}

use anyhow::Result;

use crate::{compare::same, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for threads in [4, 1, 100, 256, 1024] {
        for n in [10, 9, 2, 1, 0, 2047, 2048, 2049] {
            let blocks = u32::div_ceil(n, 2 * threads).max(1);
            let (n, shape) = (n as usize, Shape::line(blocks, threads));
            lab.case(format!("n = {n}, with {shape}"))?;
            let values = lab.floats(n, -9999..=9999);
            let (x, y) = (lab.upload(&values)?, lab.output::<f32>(n)?);
            lab.launch("pairs", shape, &[&x, &y, &n])?;
            let doubled: Vec<f32> = values.iter().map(|x| 2.0 * x).collect();
            same("y", &lab.download(&y)?, &doubled)?;
        }
    }
    Ok(())
}

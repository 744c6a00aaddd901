use anyhow::Result;

use crate::{compare::same, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for threads in [4, 1, 100, 256, 1024] {
        for n in [10, 9, 2, 1, 0, 2047, 2048, 2049] {
            let blocks = u32::div_ceil(n, 2 * threads).max(1);
            double(lab, n as usize, Shape::line(blocks, threads))?;
        }
        if threads == 4 {
            double(lab, 128, Shape::line(8, 8).full())?;
        }
    }
    // The host may launch more threads than there are pairs.
    double(lab, 5, Shape::line(3, 64))?;
    double(lab, 4095, Shape::line(8, 256).full())
}

fn double(lab: &mut Lab, n: usize, shape: Shape) -> Result<()> {
    lab.case(format!("n = {n}, with {shape}"))?;
    let values = lab.floats_for(shape, n);
    let (x, y) = (lab.upload(&values)?, lab.output::<f32>(n)?);
    lab.launch("pairs", shape, &[&x, &y, &n])?;
    let doubled: Vec<f32> = values.iter().map(|x| 2.0 * x).collect();
    same("y", &lab.download(&y)?, &doubled)
}

use anyhow::Result;

use crate::{compare::same, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    let small = [(1, 8), (2, 4), (1, 1), (7, 1), (3, 100), (5, 96)];
    let small = small.map(|(blocks, threads)| Shape::line(blocks, threads));
    let full =
        [(8, 8), (8, 256), (2, 1024)].map(|(blocks, threads)| Shape::line(blocks, threads).full());
    for shape in small.into_iter().chain(full) {
        let n = (shape.grid.0 * shape.block.0) as usize;
        lab.case(format!("{n} elements, with {shape}"))?;
        let mut values = lab.floats_for(shape, n);
        let (input, output) = (lab.upload(&values)?, lab.output::<f32>(n)?);
        lab.launch("reverse", shape, &[&input, &output])?;
        same("input", &lab.download(&input)?, &values)?;
        values.reverse();
        same("output", &lab.download(&output)?, &values)?;
    }
    Ok(())
}

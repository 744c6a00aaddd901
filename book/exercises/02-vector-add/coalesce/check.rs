use anyhow::Result;

use crate::{compare::same, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (blocks, threads) in [(1, 4), (3, 1), (2, 100), (3, 256), (1, 1024)] {
        for size in [(3, 5), (1, 1), (1, 301), (301, 1), (37, 41), (0, 5), (5, 0)] {
            scale(lab, size, Shape::line(blocks, threads))?;
        }
        // The full cases have work for every thread, whether it takes rows, columns or elements.
        if threads == 4 {
            scale(lab, (64, 64), Shape::line(8, 8).full())?;
        }
    }
    scale(lab, (64, 256), Shape::line(1, 256).full())?;
    // The limits are for this last case.
    scale(lab, (64, 256), Shape::line(2, 128))
}

fn scale(lab: &mut Lab, (rows, columns): (usize, usize), shape: Shape) -> Result<()> {
    lab.case(format!("{rows} rows of {columns}, with {shape}"))?;
    let n = rows * columns;
    let (values, by) = (lab.floats_for(shape, n), lab.floats_for(shape, rows));
    let (matrix, factors) = (lab.upload(&values)?, lab.upload(&by)?);
    let scaled = lab.output::<f32>(n)?;
    lab.launch(
        "coalesce",
        shape,
        &[&matrix, &factors, &scaled, &rows, &columns],
    )?;
    let expected: Vec<f32> = (0..n).map(|i| values[i] * by[i / columns]).collect();
    same("scaled", &lab.download(&scaled)?, &expected)
}

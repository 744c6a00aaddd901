use anyhow::Result;

use crate::{compare::same, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    // Every row needs all of `x`.
    lab.sharing.readers = f64::INFINITY;
    // The limit is for the last of these.
    for (rows, cols) in [
        (2u32, 3u32),
        (1, 1),
        (9, 33),
        (37, 100),
        (3, 1500),
        (64, 256),
    ] {
        let shape = Shape::line(rows.div_ceil(8), 256);
        lab.case(format!("rows = {rows} and cols = {cols}, with {shape}"))?;
        let [weights, x, old] =
            [rows * cols, cols, rows].map(|len| lab.floats(len as usize, -99..=99));
        let (on_weights, on_x, y) = (lab.upload(&weights)?, lab.upload(&x)?, lab.upload(&old)?);
        lab.launch("project", shape, &[&on_weights, &on_x, &y, &rows, &cols])?;

        let dot = |row: &[f32]| row.iter().zip(&x).map(|(w, x)| w * x).sum::<f32>();
        let sums = weights.chunks(cols as usize).map(dot);
        let expected = sums.zip(&old).map(|(sum, old)| old + sum.max(0.0));
        same("y", &lab.download(&y)?, &Vec::from_iter(expected))?;
    }
    Ok(())
}

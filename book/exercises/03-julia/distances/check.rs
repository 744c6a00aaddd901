use anyhow::Result;

use crate::{compare::same_picture, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (width, height, shape) in Shape::pictures() {
        // A fraction with no end in binary, so that the squares are rounded.
        let centre = lab.floats(2, -100..=300);
        let [cx, cy] = [0, 1].map(|i| (centre[i] + 0.3) / 7.0);
        lab.case(format!(
            "{width} × {height} pixels round ({cx}, {cy}), with {shape}"
        ))?;
        let pixels = lab.output::<f32>((width * height) as usize)?;
        lab.launch("distances", shape, &[&pixels, &width, &height, &cx, &cy])?;
        let distance = |i| {
            let (dx, dy) = ((i % width) as f32 - cx, (i / width) as f32 - cy);
            (dx * dx + dy * dy).sqrt()
        };
        let expected: Vec<f32> = (0..width * height).map(distance).collect();
        same_picture("pixels", width, &lab.download(&pixels)?, &expected)?;
    }
    Ok(())
}

use anyhow::Result;

use crate::{compare::same_picture, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (width, height, shape) in Shape::pictures() {
        lab.case(format!("{width} × {height} pixels, with {shape}"))?;
        let greys = lab.words((width * height) as usize, 0..=255);
        let pixels = lab.upload(&greys)?;
        lab.launch("invert", shape, &[&pixels, &width, &height])?;
        let negative: Vec<u32> = greys.iter().map(|grey| 255 - grey).collect();
        same_picture("pixels", width, &lab.download(&pixels)?, &negative)?;
    }
    Ok(())
}

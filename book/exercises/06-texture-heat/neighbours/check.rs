use anyhow::Result;

use crate::{
    compare::{same_picture, Poison},
    launch::Shape,
    Lab,
};

pub fn check(lab: &mut Lab) -> Result<()> {
    // Each cell is in nine sums.
    lab.sharing.readers = 12.0;
    for (width, height, shape) in Shape::pictures() {
        let pitch = width.next_multiple_of(8) + height / 8 % 3 * 8;
        let bytes = 4 * pitch as usize;
        lab.case(format!(
            "{width} × {height} cells, a pitch of {bytes} bytes, and {shape}"
        ))?;
        let padded = |cell: &dyn Fn(u32, u32) -> f32| -> Vec<f32> {
            let value = |i| {
                if i % pitch < width {
                    cell(i % pitch, i / pitch)
                } else {
                    f32::POISON
                }
            };
            (0..pitch * height).map(value).collect()
        };
        let values = lab.floats((width * height) as usize, -999..=999);
        let cell = |x: u32, y: u32| values[(y * width + x) as usize];
        let near = |i: u32, len: u32| [i.saturating_sub(1), i, (i + 1).min(len - 1)];
        let three = |x, y| near(x, width).map(|x| cell(x, y)).iter().sum::<f32>();
        let expected = padded(&|x, y| near(y, height).map(|y| three(x, y)).iter().sum());

        let (before, after) = (
            lab.upload(&padded(&cell))?,
            lab.output::<f32>(expected.len())?,
        );
        lab.launch(
            "neighbours",
            shape,
            &[&before, &after, &width, &height, &bytes],
        )?;
        same_picture("after", pitch, &lab.download(&after)?, &expected)?;
    }
    Ok(())
}

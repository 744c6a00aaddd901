use anyhow::{Context, Result};
use deviceemu_core::memory::{Addressing, Texture, Type};

use crate::{
    compare::same_picture,
    counts::{launches, TEXTURE_READS},
    device::Array,
    launch::Shape,
    verdict::too_costly,
    Lab,
};

/// In floats. It suits every picture here, and a texture's alignment.
const PITCH: usize = 128;

pub fn check(lab: &mut Lab) -> Result<()> {
    for (across, down, shape) in Shape::pictures() {
        let (width, height) = (2 * across, 2 * down);
        let grid = Shape::cover(width, height, shape.block).grid;
        let shape = Shape { grid, ..shape };
        lab.case(format!(
            "{across} × {down} pixels made {width} × {height}, with {shape}"
        ))?;
        let values = lab.floats(PITCH * down as usize, 0..=255);
        let (small, large) = (
            lab.upload(&values)?,
            lab.output::<f32>((width * height) as usize)?,
        );
        let texture = lab.texture(view(&small, across, down)?);
        lab.launch("enlarge", shape, &[&texture, &large, &width, &height])?;

        // A large pixel is three parts the small one that it lies in, and one part the next.
        let mix = |i: u32, len: u32| {
            let next = [(i / 2).saturating_sub(1), (i / 2 + 1).min(len - 1)][i as usize % 2];
            [(i as usize / 2, 0.75), (next as usize, 0.25)]
        };
        let pixel = |i| {
            let row =
                |y: usize| mix(i % width, across).map(|(x, part)| part * values[y * PITCH + x]);
            let rows = mix(i / width, down).map(|(y, part)| part * row(y).iter().sum::<f32>());
            rows.iter().sum()
        };
        let expected: Vec<f32> = (0..width * height).map(pixel).collect();
        same_picture("large", width, &lab.download(&large)?, &expected)?;
        let reads = launches()[0].total(&TEXTURE_READS);
        // The threads outside the picture may read too, so this needs a case that has none.
        if shape.is_full && reads > u64::from(2 * width * height) {
            lab.judge_sharing()?;
            return too_costly(format!(
                "the texture is not doing the blending.\nThe kernel read it {reads} times for {} \
                 pixels. With linear filtering, one read for each pixel is enough.",
                width * height
            ));
        }
    }
    Ok(())
}

fn view(cells: &Array<f32>, width: u32, height: u32) -> Result<Texture> {
    Ok(Texture {
        base: cells.address(),
        channel: Type::named("f32").context("PTX has no such type")?,
        channels: 1,
        size: [width.into(), height.into()],
        pitch: 4 * PITCH as u64,
        addressing: [Addressing::Clamp; 2],
        linear: true,
        normalized_coordinates: false,
        normalized_values: false,
        border: [0.0; 4],
    })
}

use anyhow::Result;

use crate::{
    compare::same_picture,
    counts::{at_least, SHARED_ACCESSES},
    launch::Shape,
    Lab,
};

pub fn check(lab: &mut Lab) -> Result<()> {
    for tall in [8, 1, 5, 32] {
        for size in [(3, 2), (32, 32), (33, 47), (70, 1), (1, 70)] {
            transpose(lab, size, tiles(size, tall))?;
        }
        if tall == 8 {
            transpose(lab, (64, 64), tiles((64, 64), 1).full())?;
        }
    }
    transpose(lab, (96, 96), tiles((96, 96), 8).full())?;
    // The limits are for this last case.
    transpose(lab, (64, 96), tiles((64, 96), 8))?;
    let otherwise = "the tiles do not go through shared memory.";
    at_least(64 * 96 / 4, &SHARED_ACCESSES, otherwise)
}

/// A block for each tile, 32 threads wide and so many `tall`.
fn tiles((width, height): (u32, u32), tall: u32) -> Shape {
    Shape {
        block: (32, tall),
        ..Shape::cover(width, height, (32, 32))
    }
}

fn transpose(lab: &mut Lab, (width, height): (u32, u32), shape: Shape) -> Result<()> {
    lab.case(format!("{height} rows of {width}, with {shape}"))?;
    let values = lab.floats_for(shape, (width * height) as usize);
    let (input, out) = (lab.upload(&values)?, lab.output::<f32>(values.len())?);
    lab.launch("transpose", shape, &[&input, &out, &width, &height])?;
    let turned = (0..width * height).map(|i| values[(i % height * width + i / height) as usize]);
    same_picture(
        "out",
        height,
        &lab.download(&out)?,
        &turned.collect::<Vec<_>>(),
    )
}

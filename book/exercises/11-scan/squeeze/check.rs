use anyhow::Result;

use crate::{
    compare::{same, Poison},
    counts::{self, COLLISIONS},
    launch::Shape,
    verdict::too_costly,
    Lab,
};

pub fn check(lab: &mut Lab) -> Result<()> {
    for columns in [32, 64, 1, 31, 33, 100] {
        rows(lab, columns, Shape::line(4, 32))?;
    }
    rows(lab, 256, Shape::line(8, 32).full())?;
    rows(lab, 4099, Shape::line(8, 32))
}

fn rows(lab: &mut Lab, columns: usize, shape: Shape) -> Result<()> {
    let rows = shape.grid.0 as usize;
    lab.case(format!("{rows} rows of {columns}, with {shape}"))?;
    let [mut all, mut expected, mut expected_counts]: [Vec<u32>; 3] = Default::default();
    // Of every four rows, one has no zeros and one has nothing else.
    for zeros_in_ten in [5, 0, 10, 2].into_iter().cycle().take(rows) {
        let mut row = lab.words(columns, 1..=999);
        for (value, chance) in row.iter_mut().zip(lab.words(columns, 0..=9)) {
            *value *= u32::from(chance >= zeros_in_ten);
        }
        all.extend(&row);
        row.retain(|&value| value != 0);
        expected_counts.push(row.len() as u32);
        row.resize(columns, u32::POISON);
        expected.extend(row);
    }
    let values = lab.upload(&all)?;
    let (kept, counts) = (lab.output::<u32>(all.len())?, lab.output::<u32>(rows)?);
    lab.launch("squeeze", shape, &[&values, &columns, &kept, &counts])?;
    same("kept", &lab.download(&kept)?, &expected)?;
    same("counts", &lab.download(&counts)?, &expected_counts)?;
    // The emulator serves a warp's atomics in the order of its lanes, so the values cannot tell.
    if (counts::launches().iter()).any(|launch| launch.total(&COLLISIONS) > 0) {
        return too_costly(
            "several lanes use an atomic on one word at once. CUDA does not say which of them comes \
             first, so that cannot keep the values in order. Let each lane work out its own place",
        );
    }
    Ok(())
}

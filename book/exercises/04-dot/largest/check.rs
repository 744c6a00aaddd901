use anyhow::Result;

use crate::{compare::same, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    // Each thread loads 16 values in the last case, and a tree needs far fewer of shared memory.
    lab.sharing.shared = 8.0;
    // Enough for a whole tree after each of those loads.
    lab.sharing.barriers = 8.0;
    for threads in [8, 1, 2, 7, 33, 96, 100, 256, 1023, 1024] {
        for columns in [threads, 1, threads + 1, 1500] {
            rows(lab, columns as usize, Shape::line(4, threads))?;
        }
        if threads == 8 {
            rows(lab, 256, Shape::line(8, 32).full())?;
        }
    }
    // A row for each place that the largest could be in, and rows too long for shared memory.
    rows(lab, 100, Shape::line(100, 100))?;
    rows(lab, 13_000, Shape::line(2, 64))?;
    for (columns, threads) in [(1, 4), (5, 64), (300, 100)] {
        extremes(lab, columns, threads)?;
    }
    // The limits are for this last case.
    rows(lab, 4096, Shape::line(8, 256))
}

fn rows(lab: &mut Lab, columns: usize, shape: Shape) -> Result<()> {
    let rows = shape.grid.0 as usize;
    lab.case(format!("{rows} rows of {columns}, with {shape}"))?;
    let mut values = lab.floats(rows * columns, -9999..=-1000);
    let mut peaks = lab.floats(rows, -999..=999);
    peaks[0] = -0.5;
    for (r, row) in values.chunks_mut(columns).enumerate() {
        row[r * (columns - 1) / (rows - 1)] = peaks[r];
    }
    search(lab, &values, &peaks, shape)
}

/// Rows at the ends of a float's range and around zero, where a guess at a starting value fails.
fn extremes(lab: &mut Lab, columns: u32, threads: u32) -> Result<()> {
    let tiny = f32::from_bits(1);
    let peaks_and_others = [
        (f32::MIN, f32::MIN),
        (-3.4e38, f32::MIN),
        (f32::MAX, f32::MAX.next_down()),
        (-tiny, -2.0 * tiny),
        (-0.0, -tiny),
        (0.0, -0.0),
        (tiny, 0.0),
        (1f32.next_up(), 1.0),
    ];
    let shape = Shape::line(peaks_and_others.len() as u32, threads);
    lab.case(format!(
        "rows of {columns} huge or tiny values, with {shape}"
    ))?;
    let mut values = Vec::new();
    for (peak, other) in peaks_and_others {
        let place = lab.words(1, 0..=columns - 1)[0];
        values.extend((0..columns).map(|i| if i == place { peak } else { other }));
    }
    search(lab, &values, &peaks_and_others.map(|(peak, _)| peak), shape)
}

fn search(lab: &Lab, values: &[f32], peaks: &[f32], shape: Shape) -> Result<()> {
    let (matrix, out) = (lab.upload(values)?, lab.output::<f32>(peaks.len())?);
    lab.launch(
        "largest",
        shape,
        &[&matrix, &(values.len() / peaks.len()), &out],
    )?;
    same("out", &lab.download(&out)?, peaks)
}

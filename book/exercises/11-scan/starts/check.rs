use anyhow::Result;

use crate::{
    compare::same,
    counts::{launches, SHARED_ACCESSES},
    launch::Shape,
    verdict::too_costly,
    Lab,
};

pub fn check(lab: &mut Lab) -> Result<()> {
    rows(lab, 8, 9, Shape::line(1, 8))?;
    rows(lab, 20, 9, Shape::line(2, 8))?;
    rows(lab, 256, 9, Shape::line(8, 32).full())?;
    for threads in [1, 2, 7, 33, 96, 100, 256, 1023, 1024] {
        for columns in [threads, 1, threads + 1, 1500] {
            rows(lab, columns as usize, u32::MAX, Shape::line(3, threads))?;
        }
    }
    // These rows are too long for shared memory.
    rows(lab, 13_000, 99, Shape::line(2, 64))?;
    rows(lab, 2048, u32::MAX, Shape::line(8, 256))?;
    let accesses = launches()
        .iter()
        .map(|launch| launch.total(&SHARED_ACCESSES))
        .sum::<u64>();
    match accesses / (8 * 2048) {
        ..=60 => Ok(()),
        each => too_costly(format!(
            "the scan does too much work.\nIt used shared memory {each} times for each value, and \
             the limit is 60. Does each thread add up all the values before its own?"
        )),
    }
}

fn rows(lab: &mut Lab, columns: usize, longest: u32, shape: Shape) -> Result<()> {
    let rows = shape.grid.0 as usize;
    lab.case(format!("{rows} rows of {columns}, with {shape}"))?;
    let all = lab.words(rows * columns, 1..=longest);
    let (lengths, out) = (lab.upload(&all)?, lab.output::<u32>(all.len())?);
    lab.launch("starts", shape, &[&lengths, &columns, &out])?;
    let mut expected = Vec::new();
    for row in all.chunks(columns) {
        row.iter().fold(0u32, |start, &length| {
            expected.push(start);
            start.wrapping_add(length)
        });
    }
    same("out", &lab.download(&out)?, &expected)
}

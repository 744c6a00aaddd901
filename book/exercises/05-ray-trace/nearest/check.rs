use anyhow::Result;
use std::ops::RangeInclusive;

use crate::{
    compare::same,
    counts::{at_least, CONSTANT_READS},
    device::copy_to,
    launch::Shape,
    verdict::fail,
    Lab,
};

/// Where the beacons are, and where the points are. On the first there are many ties.
type Plain = [RangeInclusive<i32>; 2];
const CROWDED: Plain = [-20..=20, -20..=20];
const FAR_APART: Plain = [-500..=-480, 480..=500];

const NOT_CONSTANT: &str = "the beacons that the threads search are not in constant memory.";

pub fn check(lab: &mut Lab) -> Result<()> {
    for (i, (n, shape)) in Shape::any_grid().into_iter().enumerate() {
        let n = if shape.is_full { n } else { n.min(1100) };
        search(lab, (n, [3, 17, 1][i % 3]), CROWDED, shape)?;
    }
    search(lab, (20, 5), FAR_APART, Shape::line(1, 32))?;
    // The limits are for this last case.
    search(lab, (512, 100), CROWDED, Shape::line(2, 128))?;
    // A copy in shared memory would need only one read of each beacon for a whole block.
    at_least(512 * 100 / 8, &CONSTANT_READS, NOT_CONSTANT)
}

fn search(lab: &mut Lab, (n, count): (usize, usize), plain: Plain, shape: Shape) -> Result<()> {
    lab.case(format!("{n} points and {count} beacons, with {shape}"))?;
    let [of_beacons, of_points] = plain;
    let (places, names) = (
        lab.floats(2 * count, of_beacons),
        lab.words(count, 0..=u32::MAX),
    );
    let fields = |b: usize| {
        [
            places[2 * b].to_bits(),
            places[2 * b + 1].to_bits(),
            names[b],
        ]
    };
    let bytes: Vec<u8> = (0..count)
        .flat_map(fields)
        .flat_map(u32::to_le_bytes)
        .collect();
    let Some(beacons) = lab.variable("beacons") else {
        return fail("signature", "The host finds no array named `beacons`.");
    };
    if beacons.len() < 1200 {
        let room = beacons.len();
        return fail(
            "signature",
            format!("`beacons` has {room} bytes, and 100 beacons take 1200."),
        );
    }
    copy_to(&beacons, &bytes)?;

    let at = lab.floats(2 * n, of_points);
    let (points, labels) = (lab.upload(&at)?, lab.output::<u32>(n)?);
    lab.launch("nearest", shape, &[&points, &n, &(count as u32), &labels])?;
    let nearest = |p: &[f32]| {
        let squared =
            |b: usize| (places[2 * b] - p[0]).powi(2) + (places[2 * b + 1] - p[1]).powi(2);
        names[(0..count).min_by_key(|&b| squared(b) as u32).unwrap_or(0)]
    };
    let expected: Vec<u32> = at.chunks(2).map(nearest).collect();
    same("labels", &lab.download(&labels)?, &expected)?;
    at_least(n.min(1), &CONSTANT_READS, NOT_CONSTANT)
}

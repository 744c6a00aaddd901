//! How a kernel's threads and data are laid out.

use crate::draw::{Drawing, Figure};
use std::ops::Range;

pub fn tiles() -> Figure {
    let (left, top, pixel) = (30.0, 36.0, 4.5);
    let (tile, mut d) = (16.0 * pixel, Drawing::default());
    d.rect("wash orange", (left, top), (3.0 * tile, 2.0 * tile));
    d.rect("tint blue", (left, top), (42.0 * pixel, 26.0 * pixel));
    let outline = |i: usize| {
        (
            (left + tile * (i % 3) as f64, top + tile * (i / 3) as f64),
            (tile, tile),
        )
    };
    d.rects("wire", (0..6).map(outline));
    d.text("small", (left + 1.5 * tile, 8.0), "blockIdx.x");
    for i in 0..3 {
        d.text("small", (left + tile * (f64::from(i) + 0.5), top - 11.0), i);
    }
    for i in 0..2 {
        d.text("small", (left - 12.0, top + tile * (f64::from(i) + 0.5)), i);
    }
    let (x, y) = (left + 25.0 * pixel, top + 20.0 * pixel);
    d.rect("solid", (x, y), (pixel, pixel));
    d.arrow("", (252.0, 78.0), (x + pixel + 1.0, y + 1.0));
    let lines = [
        "blockIdx (1, 1)",
        "threadIdx (9, 4)",
        "x = 16 + 9 = 25",
        "y = 16 + 4 = 20",
    ];
    for (i, line) in lines.into_iter().enumerate() {
        d.text("start small", (256.0, 56.0 + 17.0 * i as f64), line);
    }
    d.key("tint blue", (left, 198.0), "the picture");
    d.key(
        "wash orange",
        (left + 110.0, 198.0),
        "threads with no pixel",
    );
    let alt = "Three by two tiles cover a picture, and hang over its right and bottom edges. \
               Thread (9, 4) of block (1, 1) has pixel (25, 20).";
    Figure::still(d, 208.0, alt, "A picture of 42 × 26, in tiles of 16 × 16.")
}

pub fn ray() -> Figure {
    let mut d = Drawing::default();
    d.path("tint blue", "M30 110a75 75 0 0 0 150 0a75 75 0 0 0-150 0");
    d.path("wire", "M105 110H150V50Z");
    d.arrow("red thick", (150.0, 4.0), (150.0, 50.0));
    d.text("start", (158.0, 18.0), "ray");
    d.text("", (128.0, 121.0), "d");
    d.text("start", (154.0, 90.0), "dz");
    d.text("end", (122.0, 76.0), "radius");
    d.text("start", (205.0, 110.0), "dz² = radius² − d²");
    let alt = "A ray meets a sphere. The radius, d and dz make a right-angled triangle.";
    Figure::still(
        d,
        187.0,
        alt,
        "A sphere from the side, with the viewer above it.",
    )
}

pub fn pitch() -> Figure {
    let (left, top, side, mut d) = (44.0, 56.0, 39.0, Drawing::default());
    for (y, cells, name) in [(18.0, 8.0, "pitch = 8"), (44.0, 5.0, "width = 5")] {
        let middle = left + side * cells / 2.0;
        d.arrow("", (middle, y), (left, y));
        d.arrow("", (middle, y), (left + side * cells, y));
        d.text("small", (middle, y - 10.0), name);
    }
    for y in 0..3 {
        let top = top + 26.0 * f64::from(y);
        d.text("end small", (left - 6.0, top + 12.0), format!("y = {y}"));
        for x in 0..8 {
            let look = if x < 5 { "tint blue" } else { "faint" };
            d.cell(
                look,
                (left + side * f64::from(x), top),
                (side - 2.0, 24.0),
                8 * y + x,
            );
        }
    }
    d.key("tint blue", (left, 150.0), "cells");
    d.key("faint", (left + 80.0, 150.0), "padding");
    let alt = "Three rows of five cells, each padded to eight. The rows start at 0, 8 and 16.";
    Figure::still(
        d,
        160.0,
        alt,
        "Each box has its index. Cell (x, y) is at `y * pitch + x`.",
    )
}

pub fn halo() -> Figure {
    let (left, side, columns, mut d) = (52.0, 9.6, 32, Drawing::default());
    for step in 0..=8 {
        let y = 2.0 + 16.0 * f64::from(step);
        let name = if step == 0 {
            "loaded".into()
        } else {
            format!("step {step}")
        };
        d.text("end small", (left - 6.0, y + 6.0), name);
        let cell = |x: i32| ((left + side * f64::from(x), y), (side - 1.6, 12.0));
        let right = step..columns - step;
        d.rects(
            "wash orange",
            (0..columns).filter(|x| !right.contains(x)).map(cell),
        );
        d.rects("solid blue", right.map(cell));
    }
    d.key("solid blue", (left, 160.0), "right");
    d.key(
        "wash orange",
        (left + 80.0, 160.0),
        "wrong, and never stored",
    );
    let alt = "A row of cells at each of eight steps. One more at each end goes wrong with every \
               step, and the middle stays right.";
    Figure::still(
        d,
        170.0,
        alt,
        "After eight steps, all but eight cells at each end are still right.",
    )
}

pub fn product() -> Figure {
    let (cell, mut d) = (18.0, Drawing::default());
    let (a, b, c) = ((50.0, 154.0), (190.0, 26.0), (190.0, 154.0));
    let mut cells = |look, (x, y): (f64, f64), rows: Range<i32>, columns: Range<i32>| {
        let at = |index: i32| cell * f64::from(index);
        let row = |row| columns.clone().map(move |col| (x + at(col), y + at(row)));
        let corners = rows.flat_map(row);
        d.rects(look, corners.map(|at| (at, (cell - 1.5, cell - 1.5))));
    };
    cells("shade", a, 0..4, 0..6);
    cells("shade", b, 0..6, 0..5);
    cells("shade", c, 0..4, 0..5);
    cells("solid blue", a, 1..2, 0..6);
    cells("solid orange", b, 0..6, 3..4);
    cells("solid green", c, 1..2, 3..4);
    for (look, place, text) in [
        ("bold", (104.0, 240.0), "A"),
        ("bold", (174.0, 79.0), "B"),
        ("bold", (235.0, 240.0), "C"),
        ("", (104.0, 142.0), "k columns"),
        ("", (235.0, 12.0), "n columns"),
        ("start", (288.0, 79.0), "k rows"),
        ("start", (288.0, 190.0), "m rows"),
    ] {
        d.text(look, place, text);
    }
    let alt = "A is to the left of C, and B is above it. The row of A that is level with an \
               element of C, and the column of B that is above it, are marked.";
    let caption = "The green element of C is the blue row of A times the orange column of B.";
    Figure::still(d, 250.0, alt, caption)
}

//! Each kernel's speed against its arithmetic intensity, under a card's two ceilings.

use super::roofline_points::{Spot, Survey};
use crate::draw::{Drawing, Figure, Point};
use anyhow::{ensure, Result};
use book_lab::units::figure as rounded;

/// The ends of the two scales, which are logarithmic, and where those ends are drawn.
const INTENSITIES: Point = (0.003, 300.0);
const SPEEDS: Point = (0.18, 130.0);
const ACROSS: Point = (32.0, 356.0);
const UP: Point = (310.0, 22.0);

/// The kernels that the page says the caches lift above the roof.
const ABOVE_THE_ROOF: [&str; 4] = ["uncoalesced", "coalesced", "heat", "rays"];

pub fn figure() -> Result<Figure> {
    let survey = Survey::start()?;
    let (bandwidth, peak) = survey.roof()?;
    let mut d = axes();
    let [start, ridge] = [SPEEDS.0, peak].map(|speed| place(speed / bandwidth, speed));
    d.line("wire thick", start, ridge);
    d.line("wire thick", ridge, (ACROSS.1, ridge.1));
    let arithmetic = format!("arithmetic: {} TFLOP/s", rounded(peak));
    d.text("end small", (ACROSS.1, ridge.1 - 11.0), arithmetic);
    d.text("end small", (ridge.0 - 8.0, ridge.1 + 3.0), "ridge");
    let memory = format!("memory: {} TB/s", rounded(bandwidth));
    let (x, y) = place(5.0, 5.0 * bandwidth);
    d.text("end small", (x - 10.0, y - 4.0), memory);

    let mut alt = String::from("A roofline. Each kernel's FLOP a byte, and its TFLOP a second:");
    for (spots, hue) in [
        (survey.products()?, "blue"),
        (survey.first_part()?, "orange"),
    ] {
        for spot in spots {
            let Spot { name, .. } = spot;
            let is_above = spot.speed > 1.05 * peak.min(bandwidth * spot.intensity);
            ensure!(
                is_above == ABOVE_THE_ROOF.contains(&name),
                "{name} is not on the side of the roof that the page says"
            );
            mark(&mut d, &spot, hue);
            let [intensity, speed] = [spot.intensity, spot.speed].map(rounded);
            alt += &format!(" {name}, {intensity} and {speed}.");
        }
    }
    d.key("solid blue", (218.0, 274.0), "this chapter");
    d.key("solid orange", (218.0, 294.0), "earlier chapters");
    let caption = format!(
        "The times and the roof were measured on an {}. The operations and bytes are the \
         emulator's counts for a small part of each job. Both scales are logarithmic.",
        survey.record.card
    );
    Ok(Figure::still(d, 350.0, &alt, &caption))
}

fn place(intensity: f64, speed: f64) -> Point {
    let along = |value: f64, (least, most): Point, (from, to): Point| {
        from + (to - from) * (value / least).log(most / least)
    };
    (
        along(intensity, INTENSITIES, ACROSS),
        along(speed, SPEEDS, UP),
    )
}

fn axes() -> Drawing {
    let mut d = Drawing::default();
    for value in [0.01, 0.1, 1.0, 10.0, 100.0] {
        let (x, y) = place(value, value);
        d.line("rule minor", (x, UP.0), (x, UP.1));
        d.text("small", (x, UP.0 + 11.0), value);
        if value > SPEEDS.0 {
            d.line("rule minor", (ACROSS.0, y), (ACROSS.1, y));
            d.text("end small", (ACROSS.0 - 5.0, y), value);
        }
    }
    d.line("rule", (ACROSS.0, UP.0), (ACROSS.1, UP.0));
    d.line("rule", (ACROSS.0, UP.0), (ACROSS.0, UP.1));
    d.text("start", (2.0, 9.0), "Speed, in TFLOP/s");
    d.text("", (194.0, 340.0), "Arithmetic intensity, in FLOP/byte");
    d
}

/// A square, with its name on the side that is away from the roof.
fn mark(d: &mut Drawing, spot: &Spot, hue: &str) {
    let (x, y) = place(spot.intensity, spot.speed);
    d.rect(&format!("solid {hue}"), (x - 4.0, y - 4.0), (8.0, 8.0));
    match ABOVE_THE_ROOF.contains(&spot.name) {
        true => d.text("end small", (x - 8.0, y), spot.name),
        false => d.text("start small", (x + 8.0, y), spot.name),
    }
}

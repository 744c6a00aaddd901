//! Draws an array.

use book_recording::{Picture, Pixels};
use serde::Serialize;

use super::values::Value;

/// The colour of a pixel that nothing wrote.
const UNWRITTEN: u32 = 0x808080;

#[derive(Serialize)]
pub struct Drawn {
    width: usize,
    /// Each is `0xRRGGBB`, row after row.
    colours: Vec<u32>,
}

pub fn draw(picture: Picture, values: &[Value]) -> Drawn {
    let sizes = values.iter().map(|value| value.number().abs());
    let largest = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
    let colour = |&value: &Value| match (value, picture.pixels) {
        (Value::Unwritten, _) => UNWRITTEN,
        (_, Pixels::Colours) => value.number() as u32 & 0xff_ffff,
        (_, Pixels::Levels) => glow((value.number().abs() / largest).sqrt()),
    };
    Drawn {
        width: picture.width,
        colours: values.iter().map(colour).collect(),
    }
}

/// Black at 0, then red and yellow, and white at 1.
fn glow(level: f64) -> u32 {
    let channel = |start: f64| ((3.0 * level - start).clamp(0.0, 1.0) * 255.0) as u32;
    channel(0.0) << 16 | channel(1.0) << 8 | channel(2.0)
}

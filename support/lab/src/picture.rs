//! Pictures as PNG files, and animations as GIF files. This needs the feature `picture`.

use std::io::Write;

use anyhow::{ensure, Context, Result};

use crate::units;

/// Red, green and blue.
pub type Colour = [u8; 3];

/// Beyond this, an `f32` cannot tell a pixel's coordinate from its neighbour's.
const LONGEST_SIDE: u32 = 1 << 24;
/// In hundredths of a second.
const FRAME_DELAY: u16 = 8;
const LAST_FRAME_DELAY: u16 = 150;

/// The number of pixels in a picture, or an error if a side is zero or too long.
pub fn pixels((width, height): (u32, u32)) -> Result<usize> {
    ensure!(width > 0 && height > 0, "a width or height cannot be zero");
    ensure!(
        width.max(height) <= LONGEST_SIDE,
        "the size is too large: a side has at most {} pixels",
        units::count(LONGEST_SIDE.into())
    );
    let pixels = (width as usize).checked_mul(height as usize);
    pixels.context("the size is too large for any memory")
}

/// The squarest block of `threads` threads, no taller than it is wide: 96 gives 12 by 8.
pub fn tile(threads: u32) -> (u32, u32) {
    let divides = |height: &u32| threads.is_multiple_of(*height);
    let height = (1..=threads.isqrt()).rfind(divides).unwrap_or(1);
    (threads / height, height)
}

/// The colour of something ever hotter: black at 0, then violet, red, yellow, and white at 255.
pub fn glow(level: u8) -> Colour {
    const STOPS: [Colour; 6] = [
        [0, 0, 0],
        [50, 15, 100],
        [165, 40, 100],
        [240, 105, 35],
        [252, 205, 60],
        [255, 255, 255],
    ];
    let (stop, part) = (usize::from(level / 51), u32::from(level % 51));
    let (from, to) = (STOPS[stop], STOPS[(stop + 1).min(5)]);
    [0, 1, 2].map(|i| ((u32::from(from[i]) * (51 - part) + u32::from(to[i]) * part) / 51) as u8)
}

/// Writes a PNG file of `colours`, which go row by row from the top left.
pub fn png(
    out: &mut dyn Write,
    size: (u32, u32),
    colours: impl IntoIterator<Item = Colour>,
) -> Result<()> {
    let colours: Vec<Colour> = colours.into_iter().collect();
    check_fills(colours.len(), size)?;
    let mut encoder = png::Encoder::new(out, size.0, size.1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(colours.as_flattened())?;
    Ok(writer.finish()?)
}

/// Writes a GIF file that shows `frames` in turn, rests on the last, and starts again.
/// A frame has a byte for each pixel, which `palette` turns into a colour.
pub fn gif(
    out: &mut dyn Write,
    size: (u32, u32),
    frames: &[Vec<u8>],
    palette: impl FnMut(u8) -> Colour,
) -> Result<()> {
    ensure!(!frames.is_empty(), "an animation needs a frame");
    let side = |side| u16::try_from(side).context("a GIF's side has at most 65,535 pixels");
    let (width, height) = (side(size.0)?, side(size.1)?);
    let palette: Vec<u8> = (0..=255).flat_map(palette).collect();
    let mut encoder = gif::Encoder::new(out, width, height, &palette)?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for (number, frame) in (1..).zip(frames) {
        check_fills(frame.len(), size)?;
        let last = number == frames.len();
        encoder.write_frame(&gif::Frame {
            width,
            height,
            delay: if last { LAST_FRAME_DELAY } else { FRAME_DELAY },
            buffer: frame.into(),
            ..gif::Frame::default()
        })?;
    }
    encoder.into_inner()?;
    Ok(())
}

fn check_fills(len: usize, size: (u32, u32)) -> Result<()> {
    let (width, height) = size;
    ensure!(
        len == pixels(size)?,
        "{len} pixels are not a picture of {width} by {height}"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_has_every_thread() {
        let tiles = [1, 7, 96, 256, 768].map(tile);
        assert_eq!(tiles, [(1, 1), (7, 1), (12, 8), (16, 16), (32, 24)]);
    }

    #[test]
    fn hotter_is_never_darker() {
        let brightness = |level| glow(level).map(u32::from).iter().sum::<u32>();
        assert!((0..=255).map(brightness).is_sorted());
        assert_eq!((glow(0), glow(255)), ([0; 3], [255; 3]));
    }

    #[test]
    fn pixels_must_fill_their_picture() {
        let out = &mut Vec::new();
        assert!(png(out, (2, 2), [[0; 3]; 3]).is_err());
        assert!(png(out, (0, 2), []).is_err());
        assert!(gif(out, (2, 2), &[], glow).is_err());
        assert!(gif(out, (2, 2), &[vec![0; 5]], glow).is_err());
        assert!(gif(out, (65_536, 1), &[vec![0; 65_536]], glow).is_err());
    }

    #[test]
    fn a_full_disk_is_an_error() {
        for room in [0, 40] {
            assert!(png(&mut &mut [0; 40][..room], (1, 1), [[0; 3]]).is_err());
            assert!(gif(&mut &mut [0; 40][..room], (1, 1), &[vec![0]], glow).is_err());
        }
    }
}

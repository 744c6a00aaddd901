//! A texture unit's arithmetic: which texels a coordinate means, and how they are blended.
//! It works in fixed point, and follows an H100's recorded answers bit for bit.

use crate::arith::Format;
use crate::ptx::Type;

/// What a texture gives beyond its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// The texture again.
    Wrap,
    /// The texel at the edge.
    Clamp,
    /// The texture, reflected.
    Mirror,
    /// The border's colour.
    Border,
}

/// A texture object: some memory, and how to sample it.
#[derive(Clone, Debug)]
pub struct Texture {
    /// The address of its first texel.
    pub base: u64,
    /// One channel's type.
    pub channel: Type,
    /// 1, 2 or 4.
    pub channels: usize,
    /// In texels.
    pub size: [u64; 2],
    /// The bytes from one row to the next.
    pub pitch: u64,
    /// Along x and y.
    pub addressing: [Addressing; 2],
    /// Neighbouring texels are blended.
    pub linear: bool,
    /// Coordinates run from 0 to 1.
    pub normalized_coordinates: bool,
    /// Short integers are read as fractions of their largest value.
    pub normalized_values: bool,
    /// The colour for [`Addressing::Border`].
    pub border: [f32; 4],
}

/// The third axis of a texture that is 3D, layered, or a cube. Its slices have no gaps between them.
#[derive(Clone, Copy, Debug)]
pub struct Depth {
    /// How many slices, layers or faces it has.
    pub slices: u64,
    /// Along z.
    pub addressing: Addressing,
}

/// The face of a cube that a direction points at, and the place on it, from 0 to 1.
pub fn cube_face([x, y, z]: [f32; 3]) -> (u64, [f32; 2]) {
    let (axis, major, s, t) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        (2, z, x * z.signum(), -y)
    } else if y.abs() >= x.abs() {
        (1, y, x, z * y.signum())
    } else {
        (0, x, -z * x.signum(), -y)
    };
    let scale = major.abs().recip();
    (
        2 * axis + u64::from(major < 0.0),
        [s, t].map(|side| side * scale * 0.5 + 0.5),
    )
}

/// A texel to read, or `None` for the border, and its weight in 256ths.
#[derive(Clone, Copy, Default)]
pub struct Tap {
    pub address: Option<u64>,
    pub weight: i64,
    /// A texel that is not live is not read at all.
    pub live: bool,
}

impl Texture {
    pub(crate) fn texel_bytes(&self) -> usize {
        self.channel.bytes() as usize * self.channels
    }

    fn tap(&self, texel: [Option<i64>; 3], weight: i64, live: bool) -> Tap {
        let address = match texel {
            [Some(x), Some(y), Some(z)] => {
                let row = (z as u64).wrapping_mul(self.size[1]).wrapping_add(y as u64);
                let across = (x as u64).wrapping_mul(self.texel_bytes() as u64);
                Some(
                    self.base
                        .wrapping_add(row.wrapping_mul(self.pitch))
                        .wrapping_add(across),
                )
            }
            _ => None,
        };
        Tap {
            address,
            weight,
            live,
        }
    }

    /// For `tex1Dfetch`: outside the texture there is nothing, not even a border.
    pub(crate) fn tap_by_index(&self, index: [i32; 3], slices: u64) -> Tap {
        let size = [self.size[0], self.size[1], slices];
        let texel =
            [0, 1, 2].map(|axis| Some(i64::from(index[axis])).filter(|&i| (i as u64) < size[axis]));
        self.tap(texel, 256, !texel.contains(&None))
    }

    /// The one texel that a place is in.
    pub(crate) fn tap_at(&self, place: [f32; 2], slice: i64) -> Tap {
        let [([x, _], _), ([y, _], _)] = self.around(place, false);
        self.tap([x, y, Some(slice)], 256, true)
    }

    /// The four texels round a place in one slice, which share out `whole` 256ths.
    pub(crate) fn taps(&self, place: [f32; 2], z: Option<i64>, whole: i64) -> [Tap; 4] {
        let [([x0, x1], a), ([y0, y1], b)] = self.around(place, false);
        let part = |weight: i64, share: i64| (weight * share + 128) >> 8;
        let right = part(whole, a);
        let (first, last) = (part(whole - right, 256 - b), part(right, b));
        [
            self.tap([x0, y0, z], first, whole > 0),
            self.tap([x1, y0, z], right - last, whole > 0 && a > 0),
            self.tap([x0, y1, z], whole - right - first, whole > 0 && b > 0),
            self.tap([x1, y1, z], last, whole > 0 && a > 0 && b > 0),
        ]
    }

    /// The eight texels round a place in a 3D texture.
    pub(crate) fn taps_in_depth(&self, [x, y, z]: [f32; 3], depth: Depth) -> [[Tap; 4]; 2] {
        let ([near, far], share) = self.along(z, depth.slices, depth.addressing, false);
        [
            self.taps([x, y], near, 256 - share),
            self.taps([x, y], far, share),
        ]
    }

    /// The four texels that filtering would blend, in the order that a gather gives them.
    pub(crate) fn gathered(&self, place: [f32; 2], slice: i64) -> [Tap; 4] {
        let [([x0, x1], _), ([y0, y1], _)] = self.around(place, true);
        [(x0, y1), (x1, y1), (x1, y0), (x0, y0)]
            .map(|(x, y)| self.tap([x, y, Some(slice)], 256, true))
    }

    fn around(&self, place: [f32; 2], gathers: bool) -> [([Option<i64>; 2], i64); 2] {
        let along =
            |axis: usize| self.along(place[axis], self.size[axis], self.addressing[axis], gathers);
        [along(0), along(1)]
    }

    /// The two texels either side of `coordinate`, and the second one's share in 256ths.
    fn along(
        &self,
        coordinate: f32,
        size: u64,
        addressing: Addressing,
        gathers: bool,
    ) -> ([Option<i64>; 2], i64) {
        let size = size.clamp(1, 1 << 30) as i64;
        let addressing = match addressing {
            Addressing::Wrap | Addressing::Mirror if !self.normalized_coordinates => {
                Addressing::Clamp
            }
            other => other,
        };
        let repeats = matches!(addressing, Addressing::Wrap | Addressing::Mirror);
        let mut x = if coordinate.is_normal() || coordinate.is_infinite() && !repeats {
            f64::from(coordinate)
        } else {
            0.0
        };
        if self.normalized_coordinates {
            let steps = f64::from(1 << (21 + u32::from(size > 8192) + u32::from(size > 65536)));
            x = (if repeats { x % 2.0 } else { x } * steps).floor() / steps * size as f64;
        }
        let x = x.clamp(-4e9, 4e9);
        let fixed = if self.linear || gathers {
            (x * 256.0 + 0.5).floor() as i64 - 128
        } else {
            x.floor() as i64 * 256
        };
        let fixed = if addressing == Addressing::Clamp && !gathers {
            fixed.clamp(0, (size - 1) * 256)
        } else {
            fixed
        };
        let texel = |i: i64| match addressing {
            Addressing::Clamp => Some(i.clamp(0, size - 1)),
            Addressing::Wrap => Some(i.rem_euclid(size)),
            Addressing::Mirror => Some(i.rem_euclid(2 * size)).map(|k| k.min(2 * size - 1 - k)),
            Addressing::Border => (0..size).contains(&i).then_some(i),
        };
        ([texel(fixed >> 8), texel((fixed >> 8) + 1)], fixed & 255)
    }

    fn largest(&self) -> i64 {
        self.channel.saturate(i128::MAX) as i64
    }

    /// What the border holds, as a texel's channel would.
    pub(crate) fn border_value(&self, channel: usize) -> u64 {
        let colour = self.border[channel];
        match Format::of(self.channel) {
            Some(format) => format.nearest(colour.into()),
            None if self.normalized_values => self
                .channel
                .saturate((colour * self.largest() as f32).round_ties_even() as i128),
            None => self.channel.extend(colour.to_bits().into()),
        }
    }

    /// One channel's result, from its value at each tap.
    pub(crate) fn blend(&self, taps: &[Tap], values: &[u64]) -> u32 {
        match Format::of(self.channel) {
            Some(Format::SINGLE) if !self.linear => values[0] as u32,
            Some(format) if !self.linear => Format::SINGLE.nearest(format.to_f64(values[0])) as u32,
            Some(format) => {
                let mut texels = [0.0; 8];
                for (texel, &value) in texels.iter_mut().zip(&values[..taps.len()]) {
                    *texel = format.to_f64(format.flush(value)) as f32;
                }
                blend_singles(taps, &texels)
            }
            None if !self.normalized_values => values[0] as u32,
            None => {
                // Unsigned bytes are widened to 16 bits first.
                let scale = if self.largest() == 255 { 257 } else { 1 };
                let live = taps.iter().zip(values).filter(|(tap, _)| tap.live);
                let sum: i64 = live
                    .map(|(tap, &value)| tap.weight * value as i64 * scale)
                    .sum();
                (((sum + 128) >> 8) as f32 / (self.largest() * scale) as f32)
                    .max(-1.0)
                    .to_bits()
            }
        }
    }
}

/// The texels of each slice are cut to 28 bits below the largest one's exponent, and summed
/// exactly. The slices' sums are brought to one exponent, a multiple of 4, and added. That is
/// rounded with ties away from zero.
fn blend_singles(taps: &[Tap], all: &[f32; 8]) -> u32 {
    let live = taps.iter().zip(all).filter(|(tap, _)| tap.live);
    let texels = live.map(|(_, &texel)| texel);
    if texels.clone().any(|texel| !texel.is_finite()) || texels.clone().all(|texel| texel == 0.0) {
        let special = texels
            .filter(|texel| !texel.is_normal())
            .fold(-0.0, |sum, texel| sum + f64::from(texel));
        return Format::SINGLE.nearest(special) as u32;
    }
    let mut slices = [(0, 0); 2];
    for ((own, sum), (taps, texels)) in slices.iter_mut().zip(taps.chunks(4).zip(all.chunks(4))) {
        let weighted = taps
            .iter()
            .zip(texels)
            .filter(|(tap, _)| tap.live && tap.weight != 0);
        let exponents = weighted
            .clone()
            .map(|(_, texel)| (texel.to_bits() >> 23 & 255) as i32);
        *own = exponents.max().unwrap_or(0);
        let scale = 2f64.powi(154 - *own);
        *sum = weighted
            .map(|(tap, &texel)| tap.weight * (f64::from(texel) * scale) as i64)
            .sum();
    }
    let exponent = slices[0].0.max(slices[1].0) & !3;
    let [near, far] = slices.map(|(own, sum): (i32, i64)| sum << 3 >> (exponent + 3 - own).min(63));
    let sum = near + far;
    let lost = (64 - sum.abs().leading_zeros()).saturating_sub(24);
    let rounded = sum.signum() * ((sum.abs() + (1 << lost >> 1)) >> lost << lost);
    Format::SINGLE.flush(Format::SINGLE.nearest(rounded as f64 * 2f64.powi(exponent - 162))) as u32
}

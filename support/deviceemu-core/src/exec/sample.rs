//! Textures and surfaces. Texels are read as any load's are, so every check applies to them.

use super::step::Step;
use super::worker::Stop;
use crate::access::{Class, Request};
use crate::decode::{Demand, Fetch, Sample, Site};
use crate::finding::Mistake;
use crate::lanes::{lanes, mask_of, Mask, LANES};
use crate::memory::{cube_face, Addressing, Boundary, Depth, Tap, Texture};
use std::array::from_fn;

/// Four values for each lane: its layer and its coordinates, or its results.
type Quads = [[u64; LANES]; 4];

/// What a texture with no third axis has in the place of one.
const FLAT: Depth = Depth {
    slices: 1,
    addressing: Addressing::Clamp,
};

/// Fills in the texels that one lane reads.
fn find_taps(sample: &Sample, texture: &Texture, depth: Depth, at: [u32; 4], taps: &mut [Tap]) {
    let [layer, x, y, z] = at;
    let nearest_of = |layers: u64| u64::from(layer).min(layers.max(1) - 1);
    let slice = nearest_of(depth.slices);
    // A one-dimensional texture is a single row, read along its edge; a layer, along its middle.
    let is_row = sample.is_layered && sample.coordinates.len() == 2;
    let place = [
        f32::from_bits(x),
        if is_row { 0.5 } else { f32::from_bits(y) },
    ];
    let in_space = [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)];
    let in_slice = |taps: &mut [Tap], place, slice: u64| match taps {
        [only] => *only = texture.tap_at(place, slice as i64),
        _ => taps.copy_from_slice(&texture.taps(place, Some(slice as i64), 256)),
    };
    match sample.fetch {
        Fetch::Filtered if taps.len() == 8 => {
            taps.copy_from_slice(texture.taps_in_depth(in_space, depth).as_flattened())
        }
        Fetch::Filtered => in_slice(taps, place, slice),
        Fetch::Gather(_) => taps.copy_from_slice(&texture.gathered(place, slice as i64)),
        Fetch::Cube => {
            let (face, place) = cube_face(in_space);
            in_slice(taps, place, 6 * nearest_of(depth.slices / 6) + face)
        }
        _ => {
            taps[0] = texture.tap_by_index([x, y, z + slice as u32].map(|i| i as i32), depth.slices)
        }
    }
}

impl Step<'_, '_> {
    pub fn sample(&mut self, sample: &Sample, mask: Mask) -> Result<(), Stop> {
        let (site, registers) = (sample.site, self.registers());
        let (handles, mut at) = (registers.read(sample.texture), [[0; LANES]; 4]);
        for (values, &slot) in at[usize::from(!sample.is_layered)..]
            .iter_mut()
            .zip(&sample.coordinates)
        {
            *values = registers.read(slot);
        }
        let (memory, mut results, mut rest) = (self.launch.memory, [[0; LANES]; 4], mask);
        while let Some(first) = lanes(rest).next() {
            let handle = handles[first];
            let same = rest & mask_of(|lane| handles[lane] == handle);
            rest &= !same;
            if let Fetch::Address(bytes, boundary) = sample.fetch {
                self.find_in_surface(site, handle, (bytes, boundary), &at, same, &mut results)?;
                continue;
            }
            let Some(texture) = memory.textures.get(&handle) else {
                return Err(self.stop_at(site, same, |at| Mistake::BadTexture { at, handle }));
            };
            let is_flat = !sample.is_layered && sample.coordinates.len() < 3;
            let depth = if is_flat {
                None
            } else {
                memory.depths.get(&handle)
            };
            let depth = depth.copied().unwrap_or(FLAT);
            let is_3d = sample.fetch == Fetch::Filtered
                && !sample.is_layered
                && sample.coordinates.len() == 3;
            let is_single = !texture.linear && !matches!(sample.fetch, Fetch::Gather(_));
            let count = match (is_3d, is_single) {
                (true, _) => 8,
                (_, true) => 1,
                _ => 4,
            };
            let (mut few, mut many);
            let taps: &mut [Tap] = if count > 1 {
                many = [Tap::default(); 8 * LANES];
                &mut many[..count * LANES]
            } else {
                few = [Tap::default(); LANES];
                &mut few
            };
            for lane in lanes(same) {
                let at = [
                    at[0][lane] as u32,
                    at[1][lane] as u32,
                    at[2][lane] as u32,
                    at[3][lane] as u32,
                ];
                find_taps(
                    sample,
                    texture,
                    depth,
                    at,
                    &mut taps[count * lane..][..count],
                );
            }
            self.read_texels(sample, texture, taps, same, &mut results)?;
        }
        for (result, values) in sample.results.iter().zip(&results) {
            result
                .iter()
                .for_each(|&slot| self.registers().write(slot, mask, values));
        }
        Ok(())
    }

    /// `taps` has the same number for each lane.
    fn read_texels(
        &mut self,
        sample: &Sample,
        texture: &Texture,
        taps: &[Tap],
        mask: Mask,
        results: &mut Quads,
    ) -> Result<(), Stop> {
        let count = taps.len() / LANES;
        let request = Request::new(sample.site, texture.texel_bytes(), Class::CachedRead);
        let gathered = match sample.fetch {
            Fetch::Gather(channel) => Some(channel),
            _ => None,
        };
        let wanted = (0..texture.channels).filter(|&channel| {
            gathered.map_or(sample.results[channel].is_some(), |only| channel == only)
        });
        // By channel, and then like `taps`. Most textures have one channel, and need little room.
        let (mut few, mut many);
        let texels: &mut [u64] = if texture.channels * count <= 4 {
            few = [0; 4 * LANES];
            &mut few
        } else {
            many = [0; 4 * 8 * LANES];
            &mut many
        };
        for tap in 0..if texture.linear || gathered.is_some() {
            count
        } else {
            1
        } {
            let of = |lane: usize| taps[count * lane + tap];
            let is_used = gathered.is_none() || sample.results[tap].is_some();
            let live = mask & mask_of(|lane| is_used && of(lane).live);
            let inside = live & mask_of(|lane| of(lane).address.is_some());
            let mut addresses = from_fn(|lane| of(lane).address.unwrap_or(0));
            self.locate(request, &mut addresses, inside)?;
            for channel in wanted.clone() {
                let mut values = self.load_element(request, texture.channel, channel, &addresses);
                lanes(live & !inside).for_each(|lane| values[lane] = texture.border_value(channel));
                for (lane, value) in values.into_iter().enumerate() {
                    texels[channel * taps.len() + count * lane + tap] = value;
                }
            }
            self.tell_checker(request, &addresses, |checker, block, access| {
                let size = texture.channel.bytes() as usize;
                wanted.clone().for_each(|channel| {
                    checker.check_written(block, access, channel, size, Demand::Used)
                });
                checker.read(block, access);
            });
        }
        for channel in wanted {
            for lane in lanes(mask) {
                let own = &taps[count * lane..][..count];
                let values = &texels[channel * taps.len() + count * lane..];
                match gathered {
                    None => results[channel][lane] = texture.blend(own, values).into(),
                    Some(_) => (0..4).for_each(|tap| {
                        results[tap][lane] = texture.blend(&own[tap..=tap], &values[tap..]).into()
                    }),
                }
            }
        }
        Ok(())
    }

    /// Gives each lane its address, and whether it has one.
    fn find_in_surface(
        &mut self,
        site: Site,
        handle: u64,
        (bytes, boundary): (u64, Boundary),
        at: &Quads,
        mask: Mask,
        results: &mut Quads,
    ) -> Result<(), Stop> {
        let Some(surface) = self.launch.memory.surfaces.get(&handle) else {
            return Err(self.stop_at(site, mask, |at| Mistake::BadSurface { at, handle }));
        };
        for lane in lanes(mask) {
            // It has a layer, which has no sign, or a z.
            let layer = (at[0][lane] as u32).min(i32::MAX as u32);
            let place =
                [at[1][lane], at[2][lane], at[3][lane] | u64::from(layer)].map(|i| i as i32);
            let address = surface.address(place, bytes, boundary);
            let is_misaligned = !(place[0] as u64).is_multiple_of(bytes);
            if is_misaligned || address.is_none() && boundary == Boundary::Trap {
                let size = surface.size;
                let mistake = |at| Mistake::BadSurfacePlace {
                    at,
                    place,
                    bytes,
                    size,
                };
                return Err(self.stop_at(site, 1 << lane, mistake));
            }
            (results[0][lane], results[1][lane]) = (address.unwrap_or(0), address.is_some().into());
        }
        Ok(())
    }
}

//! Tensor maps. A real driver refuses a wrong one with a bare code; this one says why.

use crate::driver::state::Driver;
use crate::ffi::{In, Out, Result, Status};
use deviceemu_core::memory::TensorMap;

/// The bytes of each `CUtensorMapDataType`. The last two are `tf32`.
const ELEMENT_BYTES: [u64; 13] = [1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4];
const FIRST_FLOAT: u32 = 6;
const FIRST_TF32: u32 = 11;

fn require(holds: bool, rule: &str) -> Result {
    match holds {
        true => Ok(()),
        false => Err(Status::InvalidValue.because(rule)),
    }
}

impl Driver {
    /// `modes` are the interleave, the swizzle, the L2 promotion and the fill.
    pub fn encode_tensor_map(
        &mut self,
        out: Out<[u64; 16]>,
        (element, rank, base): (u32, u32, u64),
        [sizes, strides]: [In<u64>; 2],
        [box_sizes, steps]: [In<u32>; 2],
        modes: [u32; 4],
    ) -> Result {
        self.context()?;
        if !self.settings.capability.has_tensor_maps() {
            return Err(Status::NotSupported.because("tensor maps need compute capability 9.0"));
        }
        let [interleave, swizzle, promotion, fill] = modes;
        require(
            out.address().is_multiple_of(64),
            "the map itself must be aligned to 64 bytes",
        )?;
        require(matches!(rank, 1..=5), "the rank must be from 1 to 5")?;
        require(
            base.is_multiple_of(16),
            "the array's address must be a multiple of 16",
        )?;
        let bytes = *ELEMENT_BYTES
            .get(element as usize)
            .ok_or(Status::InvalidValue)?;
        Status::InvalidValue
            .unless(interleave <= 2 && swizzle <= 3 && promotion <= 3 && fill <= 1)?;
        require(
            fill == 0 || element >= FIRST_FLOAT,
            "only floating-point elements can be filled with NaNs",
        )?;
        if interleave != 0 {
            require(
                rank >= 3,
                "an interleaved array must have a rank of 3 or more",
            )?;
            return Err(Status::NotSupported
                .because("the emulator does not support interleaved tensor maps"));
        }

        let mut map = TensorMap::default();
        (map.base, map.rank, map.swizzle) = (base, rank as usize, 16 << swizzle);
        (map.fills_with_nans, map.rounds_to_tf32) = (fill == 1, element >= FIRST_TF32);
        for axis in 0..map.rank {
            let (size, side, step) = (
                sizes.get_at(axis)?,
                box_sizes.get_at(axis)?,
                steps.get_at(axis)?,
            );
            let stride = if axis == 0 {
                bytes
            } else {
                strides.get_at(axis - 1)?
            };
            require(
                (1..=1 << 32).contains(&size),
                "each size must be from 1 to 2^32",
            )?;
            require(
                axis == 0 || stride.is_multiple_of(16) && stride < 1 << 40,
                "each stride must be a multiple of 16 bytes, and below 2^40: pad the array's rows",
            )?;
            require(
                matches!(side, 1..=256),
                "each side of the box must be from 1 to 256",
            )?;
            require(
                matches!(step, 1..=8),
                "each element stride must be from 1 to 8",
            )?;
            (map.sizes[axis], map.strides[axis]) = (size, stride);
            (map.box_sizes[axis], map.steps[axis]) = (side, step);
        }
        let row = u64::from(map.box_sizes[0]) * bytes;
        require(
            row.is_multiple_of(16),
            "a row of the box must be a multiple of 16 bytes",
        )?;
        require(
            swizzle == 0 || row <= map.swizzle.into(),
            "a row of the box must be no wider than its swizzle",
        )?;
        let counts = (0..map.rank).map(|axis| u64::from(map.box_sizes[axis] / map.steps[axis]));
        require(
            counts.product::<u64>() * bytes <= 228 << 10,
            "the box must fit in shared memory",
        )?;
        out.put(map.to_words())
    }

    pub fn move_tensor_map(&mut self, words: In<[u64; 16]>, base: u64) -> Result {
        self.context()?;
        require(
            base != 0 && base.is_multiple_of(16),
            "the array's address must be a multiple of 16",
        )?;
        let mut map = TensorMap::from_words(words.get()?).ok_or(Status::InvalidValue)?;
        map.base = base;
        words.as_out().put(map.to_words())
    }
}

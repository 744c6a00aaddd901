//! CUDA arrays. Here an array is device memory with no gaps between its rows or its slices, and
//! its address serves as its handle. Layers and a cube's faces are slices too.

use super::device::{LAYERED_SIDES, TEXTURE_SIDES, VOLUME_SIDE};
use crate::driver::state::{Driver, Session};
use crate::ffi::{ArrayShape, Out, Result, Status, TexelFormat};
use deviceemu_core::memory::{Origin, Type};

// An array's flags.
const LAYERED: u32 = 1;
const SURFACE: u32 = 2;
const CUBEMAP: u32 = 4;
const GATHER: u32 = 8;

impl TexelFormat {
    /// A channel's type, and a texel's bytes.
    pub(super) fn checked(self) -> Result<(Type, u64)> {
        let name = match self.format {
            1 => "u8",
            2 => "u16",
            3 => "u32",
            8 => "s8",
            9 => "s16",
            10 => "s32",
            16 => "f16",
            32 => "f32",
            0x50 | 0x91..=0xcb => {
                let reason = "the emulator does not support packed, compressed or video formats";
                return Err(Status::NotSupported.because(reason));
            }
            _ => "",
        };
        let channel = Type::named(name).filter(|_| matches!(self.channels, 1 | 2 | 4));
        let channel = channel.ok_or(Status::InvalidValue)?;
        Ok((channel, u64::from(channel.bytes() * self.channels)))
    }
}

impl ArrayShape {
    /// The bytes in a row, the rows in a slice, and the slices.
    pub(super) fn sides(self) -> Result<[usize; 3]> {
        let [width, height, depth] = self.size;
        Ok(
            [width * self.texel.checked()?.1, height.max(1), depth.max(1)]
                .map(|side| side as usize),
        )
    }

    fn is_possible(self) -> bool {
        let [width, height, depth] = self.size;
        let is_cube = width == height && depth > 0 && depth % 6 == 0;
        let most = match self.flags & !SURFACE {
            0 if depth == 0 => [TEXTURE_SIDES[0], TEXTURE_SIDES[1], 0],
            0 if height > 0 => [VOLUME_SIDE; 3],
            GATHER if height > 0 => [LAYERED_SIDES[0], LAYERED_SIDES[1], 0],
            LAYERED if depth > 0 => LAYERED_SIDES,
            CUBEMAP if is_cube && depth == 6 => LAYERED_SIDES,
            both if both == CUBEMAP | LAYERED && is_cube => LAYERED_SIDES,
            _ => return false,
        };
        width > 0 && (0..3).all(|axis| self.size[axis] <= most[axis])
    }

    pub(super) fn is_cubemap(self) -> bool {
        self.flags & CUBEMAP != 0
    }
}

impl Driver {
    pub fn array(&self, handle: u64) -> Result<ArrayShape> {
        let shape = self.objects.arrays.get(&handle);
        Ok(*shape.ok_or(Status::InvalidHandle)?)
    }
}

impl Session {
    pub fn create_array(&mut self, out: Out<u64>, shape: ArrayShape) -> Result {
        let owner = self.context()?;
        if matches!(shape.flags, 0x10..0x200) {
            let reason =
                "the emulator does not support sparse arrays, or those for graphics or video";
            return Err(Status::NotSupported.because(reason));
        }
        Status::InvalidValue.unless(shape.is_possible() && !out.is_null())?;
        let bytes = shape.sides()?.iter().product();
        let base = self.new_allocation(owner, bytes, Origin::Device)?.base;
        self.objects.arrays.insert(base, shape);
        out.put(base)
    }

    pub fn destroy_array(&mut self, array: u64) -> Result {
        self.array(array)?;
        self.objects.arrays.remove(&array);
        self.free(array)
    }
}

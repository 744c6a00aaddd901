//! Arrays, and the formats of their texels.

use super::memory::Extent;
use crate::runtime::context::in_context;
use crate::runtime::driver::*;
use crate::runtime::error::{Result, INVALID_CHANNELS};

/// `cudaChannelFormatDesc`: the bits of each channel, and what kind of number they are.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct Channels {
    pub bits: [i32; 4],
    pub kind: u32,
}

// Values of `cudaChannelFormatKind`.
const SIGNED: u32 = 0;
const UNSIGNED: u32 = 1;
pub const FLOAT: u32 = 2;

/// Each `CUarray_format`, with its kind and its bits.
const FORMATS: [(u32, u32, i32); 8] = [
    (1, UNSIGNED, 8),
    (2, UNSIGNED, 16),
    (3, UNSIGNED, 32),
    (8, SIGNED, 8),
    (9, SIGNED, 16),
    (10, SIGNED, 32),
    (16, FLOAT, 16),
    (32, FLOAT, 32),
];

impl Channels {
    pub fn of(texel: TexelFormat) -> Self {
        let known = FORMATS.into_iter().find(|known| known.0 == texel.format);
        let (_, kind, bits) = known.unwrap_or_default();
        let bits = [0, 1, 2, 3].map(|index| if index < texel.channels { bits } else { 0 });
        Self { bits, kind }
    }

    pub fn texel(self) -> Result<TexelFormat> {
        let texels = FORMATS
            .iter()
            .flat_map(|&(format, ..)| [1, 2, 4].map(|channels| TexelFormat { format, channels }));
        Ok({ texels }
            .find(|&texel| Self::of(texel) == self)
            .ok_or(INVALID_CHANNELS)?)
    }

    pub fn bytes(self) -> usize {
        self.bits.iter().sum::<i32>() as usize / 8
    }
}

/// An array's channels, its size in texels, and its flags.
pub fn info(array: u64) -> Result<(Channels, Extent, u32)> {
    let shape: ArrayShape = get(|out| cuArray3DGetDescriptor_v2(out, array))?;
    Ok((
        Channels::of(shape.texel),
        Extent(shape.size.map(|side| side as usize)),
        shape.flags,
    ))
}

#[no_mangle]
extern "C" fn cudaCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, kind: u32) -> Channels {
    Channels {
        bits: [x, y, z, w],
        kind,
    }
}

calls! { in_context:
    cudaMallocArray(out: Out<u64>, channels: In<Channels>, width: usize, height: usize, flags: u32) =>
        create(out, channels.get()?, Extent([width, height, 0]), flags);
    cudaMalloc3DArray(out: Out<u64>, channels: In<Channels>, extent: Extent, flags: u32) => create(out, channels.get()?, extent, flags);
    cudaFreeArray(array: u64) => if array == 0 { Ok(()) } else { cuArrayDestroy(array) };
    cudaGetChannelDesc(out: Out<Channels>, array: u64) => out.put(info(array)?.0);
    cudaArrayGetInfo(channels: Out<Channels>, extent: Out<Extent>, flags: Out<u32>, array: u64) =>
        info(array).map(|is| (channels.offer(is.0), extent.offer(is.1), flags.offer(is.2)));
}

fn create(out: Out<u64>, channels: Channels, Extent(size): Extent, flags: u32) -> Result {
    let (size, texel) = (size.map(|side| side as u64), channels.texel()?);
    cuArray3DCreate_v2(out, (&ArrayShape { size, texel, flags }).into())
}

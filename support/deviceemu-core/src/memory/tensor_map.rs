//! Tensor maps, and the swizzles that tensor copies and `wgmma` share.

use std::array::from_fn;

/// Marks the bytes that [`TensorMap::to_words`] made.
const MAGIC: u64 = 0x7465_6e73;

/// An array in global memory, and the *box* of it that one tensor copy moves. The first axis is
/// the one whose elements are neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TensorMap {
    /// The address of its first element.
    pub base: u64,
    /// How many of the five axes it has.
    pub rank: usize,
    /// Its elements along each axis.
    pub sizes: [u64; 5],
    /// The bytes from one element to the next along each.
    pub strides: [u64; 5],
    /// The elements that a box spans along each.
    pub box_sizes: [u32; 5],
    /// A copy takes one element in so many along each.
    pub steps: [u32; 5],
    /// The bytes of a row of the swizzle in shared memory: 32, 64 or 128, or 16 for none.
    pub swizzle: u32,
    /// Elements outside the array are read as NaNs, and not as zeros.
    pub fills_with_nans: bool,
    /// Its `f32`s are rounded to `tf32` as they are read.
    pub rounds_to_tf32: bool,
}

impl TensorMap {
    /// The 128 bytes of a `CUtensorMap`. They are the emulator's own, and mean nothing to a GPU.
    pub fn to_words(&self) -> [u64; 16] {
        let (nans, tf32) = (self.fills_with_nans.into(), self.rounds_to_tf32.into());
        let small = [self.rank as u8, self.swizzle as u8, nans, tf32];
        from_fn(|index| match index {
            0 => MAGIC << 32 | u64::from(u32::from_le_bytes(small)),
            1 => self.base,
            2..7 => self.strides[index - 2],
            7..12 => {
                let [side, step] = [self.box_sizes, self.steps].map(|all| all[index - 7]);
                self.sizes[index - 7] << 24 | u64::from(side << 8 | step)
            }
            _ => 0,
        })
    }

    /// `None` unless `to_words` could have made them, of a map that a driver accepts.
    pub fn from_words(words: [u64; 16]) -> Option<Self> {
        let [rank, swizzle, nans, tf32] = (words[0] as u32).to_le_bytes();
        let map = Self {
            base: words[1],
            rank: rank.into(),
            sizes: from_fn(|axis| words[7 + axis] >> 24),
            strides: from_fn(|axis| words[2 + axis]),
            box_sizes: from_fn(|axis| (words[7 + axis] >> 8) as u16 as u32),
            steps: from_fn(|axis| words[7 + axis] as u8 as u32),
            swizzle: swizzle.into(),
            fills_with_nans: nans != 0,
            rounds_to_tf32: tf32 != 0,
        };
        let is_sound = words[0] >> 32 == MAGIC
            && matches!((rank, swizzle), (1..=5, 16 | 32 | 64 | 128))
            && matches!(map.strides[0], 1 | 2 | 4 | 8)
            && !map.steps[..map.rank].contains(&0);
        is_sound.then_some(map)
    }
}

/// Where a swizzle with rows of `width` bytes moves a shared `address`. It trades the row's pieces
/// of 16 bytes by which `line` of 128 bytes they are in.
pub fn swizzled(address: u64, line: u64, width: u32) -> u64 {
    address ^ line << 4 & u64::from(width - 16)
}

//! A surface: an array that kernels read and write by coordinates, with x counted in bytes.

/// A surface object. Its rows and its slices have no gaps between them.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    /// The address of its first byte.
    pub base: u64,
    /// The bytes in a row, the rows in a slice, and the slices or layers.
    pub size: [u64; 3],
}

/// What an access beyond a surface's edge does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Boundary {
    Trap,
    /// It uses the nearest place inside.
    Clamp,
    /// A read gives zeros, and a write does nothing.
    Zero,
}

impl Surface {
    /// Where an access of so many `bytes` goes, unless that is outside.
    pub(crate) fn address(&self, at: [i32; 3], bytes: u64, boundary: Boundary) -> Option<u64> {
        let [width, height, depth] = self.size;
        let ends = [width / bytes * bytes, height, depth];
        let mut offset = 0u64;
        for (axis, step) in [(2, 1), (1, 1), (0, bytes)] {
            let last = ends[axis].checked_sub(step)?;
            let nearest = match u64::try_from(at[axis]) {
                Ok(inside) if inside < ends[axis] => inside,
                _ if boundary != Boundary::Clamp => return None,
                Ok(_) => last,
                Err(_) => 0,
            };
            offset = offset.wrapping_mul(self.size[axis]).wrapping_add(nearest);
        }
        Some(self.base.wrapping_add(offset))
    }
}

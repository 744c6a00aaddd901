//! What a tensor map is made from.

use cudarc::driver::sys::{culib, CUresult};
use cudarc::driver::DriverError;

/// A `CUtensorMap`.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Encoded(pub [u64; 16]);

/// The arguments of `cuTensorMapEncodeTiled`, with plain numbers in the place of its enums.
#[derive(Clone)]
pub struct Map {
    pub element: u32,
    pub sizes: Vec<u64>,
    pub strides: Vec<u64>,
    pub sides: Vec<u32>,
    pub steps: Vec<u32>,
    pub interleave: u32,
    pub swizzle: u32,
    pub promotion: u32,
    pub fill: u32,
}

impl Default for Map {
    /// Boxes of 8 rows of 16, in 40 rows of 99 `f16`s.
    fn default() -> Self {
        Self {
            element: 6,
            sizes: vec![99, 40],
            strides: vec![208],
            sides: vec![16, 8],
            steps: vec![1, 1],
            interleave: 0,
            swizzle: 0,
            promotion: 0,
            fill: 0,
        }
    }
}

type Encode = unsafe extern "C" fn(
    *mut Encoded,
    u32,
    u32,
    u64,
    *const u64,
    *const u64,
    *const u32,
    *const u32,
    u32,
    u32,
    u32,
    u32,
) -> CUresult;

impl Map {
    pub fn box_bytes(&self) -> u32 {
        let rows = self.sides.iter().zip(&self.steps).skip(1);
        let rows: u32 = rows.map(|(side, &step)| side.div_ceil(step)).product();
        rows * self.sides[0] * [1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4][self.element as usize]
    }

    pub fn encode(&self, array: u64) -> Result<Encoded, DriverError> {
        let (mut map, rank) = (Encoded::default(), self.sizes.len() as u32);
        let Self {
            element,
            interleave,
            swizzle,
            promotion,
            fill,
            ..
        } = *self;
        // SAFETY: the type is the header's, and each list is as long as the rank needs.
        unsafe {
            let encode = culib().get::<Encode>(b"cuTensorMapEncodeTiled").unwrap();
            let (sizes, strides) = (self.sizes.as_ptr(), self.strides.as_ptr());
            let (sides, steps) = (self.sides.as_ptr(), self.steps.as_ptr());
            encode(
                &mut map, element, rank, array, sizes, strides, sides, steps, interleave, swizzle,
                promotion, fill,
            )
            .result()?;
        }
        Ok(map)
    }
}

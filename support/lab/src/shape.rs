//! The three sizes of a product of matrices.

use std::fmt;
use std::str::FromStr;

use anyhow::{bail, ensure, Context, Result};
use cudarc::driver::CudaSlice;

use crate::units;

/// A has `m` rows and `k` columns, B has `k` rows and `n` columns, and so C has `m` and `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The rows of C.
    pub m: usize,
    /// The columns of C.
    pub n: usize,
    /// The terms in each element of C.
    pub k: usize,
}

impl Shape {
    /// The longest side. The kernels count rows and columns in an `int`, and a float can count no
    /// more terms than this exactly.
    pub const LONGEST: usize = 1 << 24;

    /// Three square matrices.
    pub const fn square(side: usize) -> Self {
        let [m, n, k] = [side; 3];
        Self { m, n, k }
    }

    /// Fails if a side is zero, or too long.
    pub fn checked(self) -> Result<Self> {
        for side in [self.m, self.n, self.k] {
            ensure!(side > 0, "a side cannot be zero");
            let longest = units::count(Self::LONGEST as u64);
            ensure!(
                side <= Self::LONGEST,
                "that is too large: a side is at most {longest} long"
            );
        }
        Ok(self)
    }

    /// Fails unless these are the A, B and C of a product of this shape.
    pub fn fits<T>(self, matrices: [&CudaSlice<T>; 3]) -> Result<()> {
        let fits = matrices.map(CudaSlice::len) == self.checked()?.elements();
        ensure!(fits, "the matrices are not those of {self}");
        Ok(())
    }

    /// How many elements A, B and C have.
    pub fn elements(self) -> [usize; 3] {
        [self.m * self.k, self.k * self.n, self.m * self.n]
    }

    /// A multiplication and an addition for each term of each element of C.
    pub fn operations(self) -> u64 {
        (2 * self.m as u64 * self.n as u64).saturating_mul(self.k as u64)
    }
}

/// Reads `N`, for square matrices, or `MxNxK`.
impl FromStr for Shape {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let expected = "expected one side or three, such as 1000 or 131x77x53";
        let sides = text.split(['x', 'X', '×']).map(units::parse_count);
        match sides.collect::<Result<Vec<_>>>().context(expected)?[..] {
            [side] => Self::square(side).checked(),
            [m, n, k] => Self { m, n, k }.checked(),
            _ => bail!(expected),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { m, n, k } = self;
        write!(f, "{m} × {k} times {k} × {n}")
    }
}

//! Which lane holds which element of a matrix.
//!
//! A matrix is cut into *tiles* of eight lines. A line is a row of A or C, or a column of B. Each
//! four lanes share a line of each tile, and each lane has one or two neighbouring elements of it.

use crate::arith::Element;
use crate::decode::Fragment;
use crate::registers::Slot;
use std::array::from_fn;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matrix {
    A,
    B,
    /// C or D.
    Sums,
}

pub struct Layout {
    pub element: Element,
    /// How many lines it has, and how many elements each of those has.
    pub lines: usize,
    pub length: usize,
    /// Its lines are the matrix's columns.
    pub by_columns: bool,
    /// The elements that a lane has of one tile.
    pub neighbours: usize,
    /// A lane's registers go down so many tiles before they go along the lines.
    stacked: usize,
}

/// The m, n and k of a name such as `m16n8k16`.
pub fn shape(name: &str) -> Option<[usize; 3]> {
    let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
    let (n, k) = rest.split_once('k')?;
    Some([m.parse().ok()?, n.parse().ok()?, k.parse().ok()?])
}

impl Layout {
    pub fn of(matrix: Matrix, [m, n, k]: [usize; 3], element: Element) -> Self {
        // A card works out a product of only 8 rows as its transpose, so A and B trade layouts.
        let is_transposed = m == 8;
        let (lines, length, by_columns) = match matrix {
            Matrix::A => (m, k, false),
            Matrix::B => (n, k, true),
            Matrix::Sums if is_transposed => (n, m, true),
            Matrix::Sums => (m, n, false),
        };
        let is_second = matrix == if is_transposed { Matrix::A } else { Matrix::B };
        Self {
            element,
            lines,
            length,
            by_columns,
            neighbours: if element == Element::Tf32 { 1 } else { 2 },
            stacked: if is_second { 1 } else { 2 },
        }
    }

    /// How many registers it takes to hold each element once.
    pub fn registers(&self) -> usize {
        self.lines * self.length * self.element.bytes() / 128
    }

    /// The first line of a tile, and how far along that it starts.
    pub fn tile(&self, index: usize) -> [usize; 2] {
        let width = 4 * self.neighbours;
        let (stack, across) = (index / self.stacked, self.length / width);
        let down = index % self.stacked + stack / across * self.stacked;
        [8 * down, stack % across * width]
    }

    /// The matrix that `slots` hold. Any registers beyond those that it takes repeat the first ones.
    pub fn fragment(&self, mut slots: Vec<Slot>) -> Fragment {
        slots.truncate(self.registers());
        let places = |index: usize| {
            let [first_line, start] = self.tile(index / self.neighbours);
            from_fn(|lane| {
                let line = first_line + lane / 4;
                let along = start + lane % 4 * self.neighbours + index % self.neighbours;
                match self.by_columns {
                    true => (along * self.lines + line) as u16,
                    false => (line * self.length + along) as u16,
                }
            })
        };
        Fragment {
            slots,
            places: (0..self.lines * self.length / 32).map(places).collect(),
        }
    }
}

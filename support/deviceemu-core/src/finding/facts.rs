//! The parts that mistakes are described by: who, where in the code, and where in memory.

use crate::access::AccessKind;
use crate::decode::Place;
use crate::memory::{Allocation, Origin};
use crate::shape::{Index, Shape};

/// One thread, at one instruction.
#[derive(Clone, Debug)]
pub struct ThreadAt {
    /// The instruction.
    pub place: Place,
    /// The thread's block.
    pub block: Index,
    /// Its place in that block.
    pub thread: Index,
}

impl ThreadAt {
    pub(crate) fn new(place: Place, shape: Shape, block: u64, thread: u32) -> Self {
        let index = |number, sides| Index { number, sides };
        Self {
            place,
            block: index(block, shape.grid),
            thread: index(thread.into(), shape.block),
        }
    }
}

/// One thread's access to memory.
#[derive(Clone, Debug)]
pub struct Access {
    /// Who made it, and where.
    pub at: ThreadAt,
    /// What it did.
    pub kind: AccessKind,
}

/// One thread's use of an array that it has a name for.
#[derive(Clone, Debug)]
pub struct NamedAt {
    /// The array's name in the source.
    pub name: String,
    /// Who used it, and where.
    pub at: ThreadAt,
}

/// A piece of memory that a reader would know by name. `bytes` is its size.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum Region {
    /// The program's `number`th allocation, on `device`. The kernel's `argument`, counting from 1,
    /// points into it.
    Global {
        origin: Origin,
        number: u64,
        device: usize,
        argument: Option<usize>,
        bytes: usize,
    },
    /// A `__shared__` variable.
    Shared { name: String, bytes: usize },
    /// The `extern __shared__` array.
    DynamicShared { bytes: usize },
    /// One of a thread's local arrays, or the arguments of one of its calls.
    Local { bytes: usize },
}

impl Region {
    /// Its size.
    pub fn bytes(&self) -> usize {
        match *self {
            Self::Global { bytes, .. }
            | Self::Shared { bytes, .. }
            | Self::DynamicShared { bytes }
            | Self::Local { bytes } => bytes,
        }
    }

    /// An allocation, and the argument that points into it if that is known.
    pub fn of(allocation: &Allocation, argument: Option<usize>) -> Self {
        Self::Global {
            origin: allocation.origin.clone(),
            number: allocation.number,
            device: allocation.owner.device,
            argument,
            bytes: allocation.len(),
        }
    }
}

/// A byte of a region, or one that is outside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The memory that was meant.
    pub region: Region,
    /// In bytes from its start.
    pub offset: i64,
}

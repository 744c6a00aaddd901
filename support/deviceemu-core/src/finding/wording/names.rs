//! What threads and pieces of memory are called.

use super::message::in_bytes;
use crate::finding::facts::{Location, Region, ThreadAt};
use crate::memory::Origin;
use crate::shape::Index;
use std::fmt::{self, Display, Formatter};

/// `7` in one dimension, `(7, 2)` in two.
impl Display for Index {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match (self.coordinates(), self.sides) {
            ([x, ..], [_, 1, 1]) => write!(f, "{x}"),
            ([x, y, _], [_, _, 1]) => write!(f, "({x}, {y})"),
            ([x, y, z], _) => write!(f, "({x}, {y}, {z})"),
        }
    }
}

impl Display for ThreadAt {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "thread {} of block {}", self.thread, self.block)
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "at offset {} of {}", self.offset, self.region)
    }
}

impl Display for Region {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (name, bytes) = match self {
            Self::Global {
                origin,
                number,
                bytes,
                ..
            } => (allocation_name(origin, *number), bytes),
            Self::Shared { name, bytes } => (format!("the shared variable `{name}`"), bytes),
            Self::DynamicShared { bytes } => ("the dynamic shared memory".into(), bytes),
            Self::Local { bytes } => ("an array in the thread's local memory".into(), bytes),
        };
        write!(f, "{name} ({})", in_bytes(*bytes))?;
        match self {
            Self::Global {
                argument: Some(number),
                ..
            } => write!(f, ", the kernel's argument {number}"),
            _ => Ok(()),
        }
    }
}

fn allocation_name(origin: &Origin, number: u64) -> String {
    match origin {
        Origin::Device | Origin::Pool => format!("allocation {number}"),
        Origin::Pinned { .. } | Origin::Registered => format!("pinned allocation {number}"),
        Origin::Managed => format!("managed allocation {number}"),
        Origin::Variable { name, .. } => format!("the variable `{name}`"),
        Origin::Heap => "memory from `malloc` or `new`".into(),
        Origin::Pageable => "host memory".into(),
        Origin::Parameters => "the kernel's parameters".into(),
    }
}

impl Region {
    /// A word or two for a trace, such as `argument 1` or a variable's name.
    pub fn short_name(&self) -> String {
        match self {
            Self::Global {
                origin: Origin::Parameters,
                ..
            } => "parameters".into(),
            Self::Global {
                origin: Origin::Variable { name, .. },
                ..
            }
            | Self::Shared { name, .. } => name.clone(),
            Self::Global {
                argument: Some(number),
                ..
            } => format!("argument {number}"),
            Self::Global {
                origin: Origin::Heap,
                number,
                ..
            } => format!("malloc {number}"),
            Self::Global { number, .. } => format!("allocation {number}"),
            Self::DynamicShared { .. } => "dynamic shared".into(),
            Self::Local { .. } => "local".into(),
        }
    }
}

//! Why a module or a launch is refused.

use crate::limits::{BLOCK_SIDES, BLOCK_THREADS, GRID_SIDES};
use crate::memory::OutOfMemory;
use crate::ptx;
use crate::shape::Shape;
use std::fmt::{self, Display, Formatter};

/// Why nothing ran. A mistake that a kernel makes as it runs is a finding instead.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum Error {
    /// The text cannot be loaded.
    Ptx(ptx::Error),
    /// The host has no room for an allocation.
    OutOfMemory(OutOfMemory),
    /// The module has no kernel of this `name`, but only the `known` ones.
    NoKernel { name: String, known: Vec<String> },
    /// The `kernel` uses something that the emulator lacks.
    Unsupported { kernel: String, error: ptx::Error },
    /// A GPU would not launch the `kernel` in this `shape`.
    Shape {
        kernel: String,
        shape: Shape,
        error: ShapeError,
    },
    /// The `kernel` has `expected` parameters, and was `given` another number of arguments.
    ArgumentCount {
        kernel: String,
        expected: usize,
        given: usize,
    },
    /// Its argument of this `number`, from 1, has `given` bytes instead of `expected`.
    ArgumentSize {
        kernel: String,
        number: usize,
        expected: usize,
        given: usize,
    },
    /// The texts cannot be linked, for each of these reasons.
    Link(Vec<String>),
}

/// Which limit a launch's shape breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapeError {
    /// A side is 0.
    Empty,
    /// The block has more than [`BLOCK_THREADS`].
    BlockThreads,
    /// It is longer than [`BLOCK_SIDES`].
    BlockSides,
    /// The grid is longer than [`GRID_SIDES`].
    GridSides,
    /// The kernel's `__launch_bounds__` allow only this many threads.
    LaunchBounds(u32),
    /// The kernel may have only this many bytes of dynamic shared memory.
    DynamicShared(u64),
    /// The kernel requires blocks of exactly this size.
    RequiredBlock([u32; 3]),
}

impl From<ptx::Error> for Error {
    fn from(error: ptx::Error) -> Self {
        Self::Ptx(error)
    }
}

impl From<OutOfMemory> for Error {
    fn from(error: OutOfMemory) -> Self {
        Self::OutOfMemory(error)
    }
}

impl std::error::Error for Error {}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Ptx(error) if error.cause == ptx::Cause::NotPtx => write!(
                f,
                "the emulator runs PTX text, which begins with `.version`; it cannot run a cubin or a fat binary"
            ),
            Self::Ptx(error) => write!(f, "{error}"),
            Self::Link(reasons) => write!(f, "{}", reasons.join("\n")),
            Self::OutOfMemory(error) => write!(f, "{error}"),
            Self::NoKernel { name, known } => write!(f, "the module has no kernel `{name}`; {}", alternatives(name, known)),
            Self::Unsupported { kernel, error } => write!(f, "`{kernel}` cannot run: {error}"),
            Self::Shape { kernel, shape, error } => write!(f, "`{kernel}`: {}", broken_limit(shape, *error)),
            Self::ArgumentCount { kernel, expected, given } => {
                write!(f, "`{kernel}`: the number of arguments is {given}, and it must be {expected}")
            }
            Self::ArgumentSize { kernel, number, expected, given } => {
                write!(f, "`{kernel}`: the size of argument {number} is {given}, and it must be {expected}")
            }
        }
    }
}

fn alternatives(name: &str, known: &[String]) -> String {
    if known.is_empty() {
        return "it has none".into();
    }
    let is_mangled = |known: &String| {
        known.starts_with("_Z") && known.contains(&format!("{}{name}", name.len()))
    };
    let hint = if known.iter().any(is_mangled) {
        "; declare it `extern \"C\"` to keep its plain name"
    } else {
        ""
    };
    format!("it has {}{hint}", known.join(", "))
}

fn broken_limit(shape: &Shape, error: ShapeError) -> String {
    let show = |[x, y, z]: [u32; 3]| format!("{x}×{y}×{z}");
    let (grid, block) = (show(shape.grid), show(shape.block));
    let threads: u128 = shape.block.iter().map(|&side| u128::from(side)).product();
    match error {
        ShapeError::Empty => format!(
            "a grid of {grid} blocks of {block} threads is empty; every side must be at least 1"
        ),
        ShapeError::BlockThreads => {
            format!("a block of {block} has {threads} threads, and the limit is {BLOCK_THREADS}")
        }
        ShapeError::BlockSides => format!(
            "a block of {block} is beyond the limit of {}",
            show(BLOCK_SIDES)
        ),
        ShapeError::GridSides => format!(
            "a grid of {grid} is beyond the limit of {}",
            show(GRID_SIDES)
        ),
        ShapeError::LaunchBounds(limit) => {
            format!("a block has {threads} threads, and the kernel's `__launch_bounds__` set a limit of {limit}")
        }
        ShapeError::DynamicShared(limit) => {
            format!(
                "`shared_mem_bytes` is {}, and this kernel's limit is {limit}",
                shape.dynamic_shared
            )
        }
        ShapeError::RequiredBlock(sides) => {
            format!("the kernel requires blocks of {}", show(sides))
        }
    }
}

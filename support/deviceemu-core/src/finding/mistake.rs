//! Every mistake that can be reported.

use super::asynchronous::AsyncMistake;
use super::clue::Clue;
use super::facts::{Access, Location, NamedAt, Region, ThreadAt};
use super::host::HostMistake;
use super::kind::Kind;
use super::launch::LaunchMistake;
use super::race::Race;
use super::value::BadValue;
use crate::decode::{Place, Source};
use crate::lanes::Mask;
use crate::ptx;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A mistake that a launch made, once or many times.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The kernel's name. A race between two copies has none.
    pub kernel: Option<Arc<str>>,
    /// One occurrence of it.
    pub mistake: Mistake,
    /// How many occurrences there were.
    pub count: u64,
    /// The line of the host's code that made the mistake, or that called the library which did.
    pub host_line: Option<Source>,
}

/// The facts of one mistake. `at` is always the thread that made it, and the instruction.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum Mistake {
    /// An access of `size` bytes that could not be made, and was left out. A `clue` says why, if
    /// the code shows it. If it is out of bounds, `reach` spans the line's bad offsets in that array.
    BadAddress {
        access: Access,
        size: usize,
        fault: AddressFault,
        clue: Option<Clue>,
        reach: RangeInclusive<i64>,
    },
    /// A call through a `pointer` that is no function's.
    BadCall { at: ThreadAt, pointer: u64 },
    /// A read of a texture whose `handle` names none.
    BadTexture { at: ThreadAt, handle: u64 },
    /// A use of a surface whose `handle` names none.
    BadSurface { at: ThreadAt, handle: u64 },
    /// An access of some `bytes` at a `place` that is misaligned, or outside a surface of this
    /// `size`. Both count bytes, rows and slices.
    BadSurfacePlace {
        at: ThreadAt,
        place: [i32; 3],
        bytes: u64,
        size: [u64; 3],
    },
    /// A call, `depth` calls deep, that found no room for its `frame_bytes` in a stack of `limit`.
    StackOverflow {
        at: ThreadAt,
        depth: usize,
        frame_bytes: u64,
        limit: u64,
    },
    /// A `read` of one `extern __shared__` array, whose value a `write` to another has replaced.
    SharedAlias { read: NamedAt, write: NamedAt },
    /// A thread waits at one `__syncthreads()`, and an `other` of its block at another.
    DifferentBarriers { at: ThreadAt, other: ThreadAt },
    /// A thread waits at a `__syncthreads()` that another skipped, by taking `branch`.
    SkippedBarrier { at: ThreadAt, branch: ThreadAt },
    /// A warp function whose `mask` does not match the lanes that `arrived`.
    WarpMask {
        at: ThreadAt,
        mask: Mask,
        arrived: Mask,
        fault: MaskFault,
    },
    /// A data race between threads.
    Race(Race),
    /// A mistake of the host's code.
    Host(HostMistake),
    /// A use of a value that nothing wrote, of a quotient by zero, or of a new NaN.
    BadValue(Box<BadValue>),
    /// No block finished in the `budget` of steps.
    Endless { at: ThreadAt, budget: u64 },
    /// Every thread of a block waits for another.
    Deadlock { at: ThreadAt },
    /// A mistake that concerns a whole launch.
    Launch(Box<LaunchMistake>),
    /// `free` of an `address` that `was_freed` before, or that `malloc` never gave.
    BadFree {
        at: ThreadAt,
        address: u64,
        was_freed: bool,
    },
    /// A mistake with tensor cores, asynchronous copies or mbarriers.
    Async(Box<AsyncMistake>),
}

/// What is wrong with an address.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AddressFault {
    /// It is before or after the memory that it was meant for.
    OutOfBounds(Location),
    /// It is in shared or local memory, but near no variable.
    FarOutOfBounds,
    /// It is not a multiple of the access's size.
    Misaligned(Location),
    /// It is written, but is in constant memory or the kernel's parameters.
    ReadOnly(Location),
    /// It is on a device that this one has no peer access to.
    OtherDevice(Location),
    /// It is in an allocation that has been freed.
    Freed(u64),
    /// It is at or near zero.
    Null(u64),
    /// It is in ordinary host memory.
    Host(u64),
    /// It is near nothing that was ever allocated.
    Wild(u64),
}

/// How a warp function's mask and its lanes disagree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MaskFault {
    /// Lanes arrive that the mask leaves out.
    LeftOut,
    /// Lanes that it names wait somewhere else for good.
    NeverArrive,
    /// A shuffle reads a lane that is not there.
    AbsentSource,
    /// A lane that it names skipped the instruction, by taking this branch.
    Skipped(ThreadAt),
}

/// Why a launch failed, other than by a mistake that the emulator found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Failure {
    /// An `assert` did not hold.
    Assert,
    /// A thread executed `trap`.
    Trap(ThreadAt),
    /// A thread's `switch` had no target for its value.
    BadSwitch(ThreadAt),
    /// It called a function that uses something which the emulator lacks.
    Unsupported(ptx::Error),
    /// The host has no room for its threads.
    OutOfMemory,
}

/// What two findings of the same mistake have in common, whichever access came first in each.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    kind: Kind,
    lines: [Option<(Arc<str>, u32)>; 2],
}

impl Mistake {
    /// Which kind it is.
    pub fn kind(&self) -> Kind {
        match self {
            Self::BadAddress { fault, .. } => match fault {
                AddressFault::OutOfBounds(_) | AddressFault::FarOutOfBounds => Kind::OutOfBounds,
                AddressFault::Misaligned(_) => Kind::Misaligned,
                _ => Kind::BadPointer,
            },
            Self::BadCall { .. }
            | Self::BadTexture { .. }
            | Self::BadSurface { .. }
            | Self::BadFree { .. } => Kind::BadPointer,
            Self::BadSurfacePlace { place, bytes, .. }
                if !(place[0] as u64).is_multiple_of(*bytes) =>
            {
                Kind::Misaligned
            }
            Self::BadSurfacePlace { .. } => Kind::OutOfBounds,
            Self::StackOverflow { .. } => Kind::StackOverflow,
            Self::SharedAlias { .. } => Kind::SharedAlias,
            Self::DifferentBarriers { .. } | Self::SkippedBarrier { .. } => Kind::DivergentBarrier,
            Self::WarpMask { .. } => Kind::WarpMask,
            Self::Race(_) => Kind::Race,
            Self::Launch(mistake) => mistake.kind(),
            Self::Async(mistake) => mistake.kind(),
            Self::Host(mistake) => mistake.kind(),
            Self::BadValue(value) => value.origin.flaw.kind(),
            Self::Endless { .. } | Self::Deadlock { .. } => Kind::Hang,
        }
    }

    /// The array that it is out of the bounds of, and the offsets that its line has reached.
    pub(crate) fn overrun(&mut self) -> Option<(&Region, &mut RangeInclusive<i64>)> {
        match self {
            Self::BadAddress {
                fault: AddressFault::OutOfBounds(location),
                reach,
                ..
            } => Some((&location.region, reach)),
            _ => None,
        }
    }

    /// Whether no kernel can go on after it.
    pub fn ends_launch(&self) -> bool {
        matches!(self, Self::BadCall { .. } | Self::BadTexture { .. })
            || matches!(self, Self::BadSurface { .. } | Self::BadSurfacePlace { .. })
            || matches!(self, Self::Launch(mistake) if mistake.ends_launch())
            || matches!(self, Self::Async(mistake) if mistake.kind() != Kind::Race)
            || matches!(self.kind(), Kind::StackOverflow | Kind::Hang)
    }

    /// The instruction that made it, and the other one that is involved.
    pub fn places(&self) -> [Option<&Place>; 2] {
        let (at, other) = match self {
            Self::Host(mistake) => return mistake.places(),
            Self::Launch(mistake) => return mistake.places(),
            Self::Async(mistake) => return mistake.places(),
            Self::Race(race) => (&race.access.at, Some(&race.earlier.at)),
            Self::SharedAlias { read, write } => (&read.at, Some(&write.at)),
            Self::DifferentBarriers { at, other }
            | Self::SkippedBarrier { at, branch: other }
            | Self::WarpMask {
                at,
                fault: MaskFault::Skipped(other),
                ..
            } => (at, Some(other)),
            Self::BadAddress { access, .. } => (&access.at, None),
            Self::BadValue(value) => return value.places(),
            Self::BadCall { at, .. }
            | Self::BadTexture { at, .. }
            | Self::BadSurface { at, .. }
            | Self::BadSurfacePlace { at, .. }
            | Self::BadFree { at, .. }
            | Self::StackOverflow { at, .. }
            | Self::WarpMask { at, .. }
            | Self::Endless { at, .. }
            | Self::Deadlock { at } => (at, None),
        };
        [Some(&at.place), other.map(|other| &other.place)]
    }

    /// Its kind and its source lines.
    pub fn identity(&self) -> Identity {
        // With no source lines, an unrolled loop's copies can only be told by their opcode.
        let line = |place: &Place| match &place.source {
            Some(source) => (source.file.path.clone(), source.line),
            None => (
                place.ptx_text.split(' ').next().unwrap_or_default().into(),
                0,
            ),
        };
        let mut lines = self.places().map(|place| place.map(line));
        lines.sort();
        Identity {
            kind: self.kind(),
            lines,
        }
    }
}

impl From<LaunchMistake> for Mistake {
    fn from(mistake: LaunchMistake) -> Self {
        Self::Launch(Box::new(mistake))
    }
}

impl From<AsyncMistake> for Mistake {
    fn from(mistake: AsyncMistake) -> Self {
        Self::Async(Box::new(mistake))
    }
}

impl From<HostMistake> for Finding {
    fn from(mistake: HostMistake) -> Self {
        Self {
            kernel: mistake.kernel_name().cloned(),
            mistake: Mistake::Host(mistake),
            count: 1,
            host_line: None,
        }
    }
}

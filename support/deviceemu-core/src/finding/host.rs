//! The mistakes of the host's code. Only a driver has streams and copies, so it finds these.

use super::facts::{Location, Region};
use super::kind::Kind;
use crate::access::AccessKind;
use crate::decode::Place;
use crate::memory::Owner;
use crate::shape::Shape;
use std::sync::Arc;

/// The facts of a mistake that the host made.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum HostMistake {
    /// An `access` that conflicts with an `other` on another stream, in no order with it.
    StreamRace {
        access: StreamAccess,
        other: StreamAccess,
        location: Location,
    },
    /// The host changed memory after it had queued an `access` to it, and before that was made.
    HostRace {
        access: StreamAccess,
        location: Location,
    },
    /// A launch whose pointer to argument `number`, from 1, cannot be read. `sizes` has the bytes
    /// of each of the kernel's parameters.
    MissingArgument {
        kernel: KernelAt,
        number: usize,
        sizes: Vec<usize>,
    },
    /// The process ended, and nothing had waited for this `work`. A kernel's has a `place`.
    UnfinishedWork {
        work: StreamWork,
        place: Option<Place>,
    },
    /// A launch `printed` more bytes than the buffer's `limit`, and the emulator `dropped` some.
    LostOutput {
        kernel: KernelAt,
        printed: usize,
        limit: usize,
        dropped: usize,
    },
    /// A download of bytes that nothing wrote.
    UnwrittenOutput(UnwrittenOutput),
    /// The host's own code read or wrote device memory: this `region`, if it can be told which.
    DevicePointer { region: Option<Region> },
    /// A copy of `bytes` to or from a buffer on the host that has `room` for at most so many.
    ShortHostBuffer { bytes: usize, room: usize },
    /// A launch of the `kernel` failed with this `error`, and the program never asked.
    UncheckedLaunch { kernel: Arc<str>, error: String },
}

impl HostMistake {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::StreamRace { .. } => Kind::StreamRace,
            Self::HostRace { .. } => Kind::HostRace,
            Self::MissingArgument { .. } | Self::DevicePointer { .. } => Kind::BadPointer,
            Self::ShortHostBuffer { .. } => Kind::OutOfBounds,
            Self::UncheckedLaunch { .. } => Kind::UncheckedLaunch,
            Self::UnfinishedWork { .. } => Kind::UnfinishedWork,
            Self::LostOutput { .. } => Kind::LostOutput,
            Self::UnwrittenOutput(_) => Kind::UnwrittenOutput,
        }
    }

    pub(super) fn places(&self) -> [Option<&Place>; 2] {
        let only = match self {
            Self::StreamRace { access, other, .. } => {
                return [access.place.as_ref(), other.place.as_ref()]
            }
            Self::HostRace { access, .. } => access.place.as_ref(),
            Self::UnfinishedWork { place, .. } => place.as_ref(),
            _ => self.kernel_at().and_then(|kernel| kernel.place.as_ref()),
        };
        [only, None]
    }

    fn kernel_at(&self) -> Option<&KernelAt> {
        match self {
            Self::MissingArgument { kernel, .. } | Self::LostOutput { kernel, .. } => Some(kernel),
            Self::UnwrittenOutput(output) => Some(&output.last_launch.as_ref()?.kernel),
            _ => None,
        }
    }

    pub(super) fn kernel_name(&self) -> Option<&Arc<str>> {
        let work = match self {
            Self::StreamRace { access, .. } | Self::HostRace { access, .. } => &access.work,
            Self::UnfinishedWork { work, .. } => work,
            Self::UncheckedLaunch { kernel, .. } => return Some(kernel),
            _ => return Some(&self.kernel_at()?.name),
        };
        match work {
            StreamWork::Kernel(name) => Some(name),
            _ => None,
        }
    }
}

/// A kernel, and the line of it to show.
#[derive(Clone, Debug)]
pub struct KernelAt {
    /// Its name in the PTX.
    pub name: Arc<str>,
    /// The line.
    pub place: Option<Place>,
}

/// An access by a piece of a stream's work.
#[derive(Clone, Debug)]
pub struct StreamAccess {
    /// The work that made it.
    pub work: StreamWork,
    /// The stream's place among those that the program made, from 1; 0 for a default stream.
    pub stream: u64,
    /// The stream's context and device.
    pub owner: Owner,
    /// What it did.
    pub kind: AccessKind,
    /// The instruction, if the work is a kernel.
    pub place: Option<Place>,
}

/// Something that a stream runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StreamWork {
    /// A launch of the kernel of this name.
    Kernel(Arc<str>),
    /// A copy.
    Copy,
    /// A memset.
    Memset,
    /// A copy by a call that takes no stream, and so looks as if it had finished on return.
    PlainCopy,
    /// A memset by such a call.
    PlainMemset,
    /// A graph's making of an allocation.
    Allocation,
    /// The freeing of an allocation.
    Free,
    /// `cuMemFree` of a pool's memory, which is in no stream and waits for nothing.
    PlainFree,
}

/// The facts of a download of bytes that nothing wrote.
#[derive(Clone, Debug)]
pub struct UnwrittenOutput {
    /// The first of them.
    pub location: Location,
    /// How many of the download's bytes they are, not counting padding.
    pub unwritten: usize,
    /// How many bytes it has.
    pub downloaded: usize,
    /// The last launch that was given the allocation, or else the last of all.
    pub last_launch: Option<LastLaunch>,
}

/// The launch that was probably meant to write some output.
#[derive(Clone, Debug)]
pub struct LastLaunch {
    /// Its kernel, at its store if it has just one.
    pub kernel: KernelAt,
    /// Its grid and its blocks.
    pub shape: Shape,
    /// Whether an argument pointed into the output.
    pub was_given_it: bool,
    /// The size of the numbers that it stores, if they have one size.
    pub element_bytes: Option<usize>,
    /// The axis, from 0 for x, in which its threads end just where the written elements do.
    pub short_axis: Option<usize>,
}

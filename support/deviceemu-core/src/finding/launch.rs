//! The facts of a mistake that concerns a whole launch.

use super::facts::{Access, Location, ThreadAt};
use super::kind::Kind;
use crate::access::AccessKind;
use crate::decode::Place;
use crate::shape::Index;

/// A mistake with a grid's barrier, or with a *child*: a launch, a copy or a memset that a kernel
/// asks for. `at` is the thread that shows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum LaunchMistake {
    /// `grid.sync()`, in a launch that is not cooperative.
    NotCooperative { at: ThreadAt },
    /// A block waits at `grid.sync()` for an `absent` one, which has ended after it `reached` so many.
    SkippedGridBarrier {
        at: ThreadAt,
        absent: Index,
        reached: u64,
    },
    /// A child's `argument`, from 1, points to memory that `is_shared`, or else is local.
    PrivatePointer {
        at: ThreadAt,
        argument: usize,
        is_shared: bool,
    },
    /// A child was refused, and the thread never asked whether it had been.
    Refused { at: ThreadAt, why: Refusal },
    /// Children have gone on launching children, `count` times. The next was launched at `place`.
    Endless { place: Place, count: u64 },
    /// A `child`'s access is in no order with one of its `parent`'s, or of an earlier ancestor's.
    RaceWithParent {
        child: ChildAccess,
        parent: Access,
        location: Location,
    },
    /// A `child`'s access is in no order with an `other` child's.
    RaceOfChildren {
        child: ChildAccess,
        other: ChildAccess,
        location: Location,
    },
}

/// Why the device runtime refused a child.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Refusal {
    /// Its shape breaks a limit, which this describes.
    Shape(String),
    /// So many were unfinished already.
    TooMany(u64),
    /// Its function is no kernel.
    NoKernel,
    /// Its stream is none that this grid has.
    NoStream,
}

/// What a child did to memory.
#[derive(Clone, Debug)]
pub struct ChildAccess {
    /// The instruction. For a copy or a memset, it is the call that asked for that.
    pub place: Option<Place>,
    /// What it did.
    pub kind: AccessKind,
}

impl LaunchMistake {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::NotCooperative { .. } | Self::Refused { .. } => Kind::BadLaunch,
            Self::SkippedGridBarrier { .. } => Kind::DivergentBarrier,
            Self::PrivatePointer { .. } => Kind::BadPointer,
            Self::Endless { .. } => Kind::Hang,
            Self::RaceWithParent { .. } => Kind::Race,
            Self::RaceOfChildren { .. } => Kind::StreamRace,
        }
    }

    pub(super) fn ends_launch(&self) -> bool {
        matches!(
            self,
            Self::NotCooperative { .. }
                | Self::SkippedGridBarrier { .. }
                | Self::PrivatePointer { .. }
        )
    }

    pub(super) fn places(&self) -> [Option<&Place>; 2] {
        match self {
            Self::NotCooperative { at }
            | Self::SkippedGridBarrier { at, .. }
            | Self::PrivatePointer { at, .. }
            | Self::Refused { at, .. } => [Some(&at.place), None],
            Self::Endless { place, .. } => [Some(place), None],
            Self::RaceWithParent { child, parent, .. } => {
                [child.place.as_ref(), Some(&parent.at.place)]
            }
            Self::RaceOfChildren { child, other, .. } => {
                [child.place.as_ref(), other.place.as_ref()]
            }
        }
    }
}

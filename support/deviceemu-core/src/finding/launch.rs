//! The facts of a mistake that concerns a whole launch.

use super::facts::ThreadAt;
use super::kind::Kind;
use crate::decode::Place;
use crate::shape::Index;

/// A mistake with a grid's barrier. `at` is the thread that shows it.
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
}

impl LaunchMistake {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::NotCooperative { .. } => Kind::BadLaunch,
            Self::SkippedGridBarrier { .. } => Kind::DivergentBarrier,
        }
    }

    pub(super) fn ends_launch(&self) -> bool {
        matches!(
            self,
            Self::NotCooperative { .. } | Self::SkippedGridBarrier { .. }
        )
    }

    pub(super) fn places(&self) -> [Option<&Place>; 2] {
        match self {
            Self::NotCooperative { at } | Self::SkippedGridBarrier { at, .. } => {
                [Some(&at.place), None]
            }
        }
    }
}

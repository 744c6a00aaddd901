//! The facts of a mistake with tensor cores, asynchronous copies or mbarriers.

use super::facts::{Access, Location, ThreadAt};
use super::kind::Kind;
use crate::decode::{AsyncWork, Place};
use crate::lanes::Mask;

/// `at` is the thread that shows the mistake.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum AsyncMistake {
    /// An `access` to shared memory is in no order with an `earlier` one. One of them or both are
    /// asynchronous, and have the thread and the instruction that started them.
    Race {
        access: Access,
        earlier: Access,
        location: Location,
        cause: AsyncCause,
    },
    /// A register is used while a `product` may still be writing it.
    EarlyResult { at: ThreadAt, product: ThreadAt },
    /// A thread waits for a phase of an mbarrier that cannot end, and perhaps an `other` for another.
    Stalled {
        at: ThreadAt,
        other: Option<ThreadAt>,
        state: MBarrierState,
    },
    /// An instruction cannot be carried out.
    Refused { at: ThreadAt, fault: OperandFault },
}

/// Why asynchronous work is in no order with another access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AsyncCause {
    /// The earlier access is work that is in no group yet, so no wait covers it.
    NotCommitted(AsyncWork),
    /// It is work that no thread has waited for.
    NotAwaited(AsyncWork),
    /// It is work that only other threads have waited for.
    AwaitedByOthers(AsyncWork),
    /// The later access is work that starts while another thread may be at the earlier.
    StartedEarly(AsyncWork),
    /// The later access is the first to write these bytes, so the earlier read came too soon.
    ReadFirst(AsyncWork),
    /// The later access is work that reads a store with no proxy fence after it.
    NoProxyFence(AsyncWork),
}

/// What an mbarrier holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MBarrierState {
    /// How many phases have ended.
    pub phase: u32,
    /// The arrivals that each phase has.
    pub expected: u32,
    /// Those that this one has yet to get.
    pub pending: u32,
    /// The bytes that it expects, less those that have come.
    pub bytes: i64,
}

/// What is wrong with how an instruction is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum OperandFault {
    /// It is for a whole warp, and only these lanes have come.
    PartOfWarp(Mask),
    /// It is for four whole warps, and the block has fewer there.
    PartOfWarpgroup,
    /// The `value` that is `what` must be a multiple of `unit`.
    NoMultiple {
        what: &'static str,
        value: i64,
        unit: u64,
    },
    /// The `value` that is `what` must be from `least` to `most`.
    OutOfRange {
        what: &'static str,
        value: i64,
        least: i64,
        most: i64,
    },
    /// No mbarrier is known to have been set up at its address.
    NoMBarrier,
    /// Its mbarrier's phase has had its arrivals already, or has fewer left than it makes.
    ExtraArrival(MBarrierState),
    /// Its tensor map is none that the driver made.
    NoTensorMap,
    /// Its matrix descriptor leads to this address, which is in no one shared array.
    NoMatrix(u32),
}

impl AsyncMistake {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Race { .. } | Self::EarlyResult { .. } => Kind::Race,
            Self::Stalled { .. } => Kind::Hang,
            Self::Refused { fault, .. } => match fault {
                OperandFault::PartOfWarp(_) | OperandFault::PartOfWarpgroup => Kind::WarpMask,
                OperandFault::NoMultiple { .. } => Kind::Misaligned,
                OperandFault::OutOfRange { .. } | OperandFault::NoMatrix(_) => Kind::OutOfBounds,
                OperandFault::ExtraArrival(_) => Kind::DivergentBarrier,
                OperandFault::NoMBarrier => Kind::Uninitialized,
                OperandFault::NoTensorMap => Kind::BadPointer,
            },
        }
    }

    pub(super) fn places(&self) -> [Option<&Place>; 2] {
        let (at, other) = match self {
            Self::Race {
                access, earlier, ..
            } => (&access.at, Some(&earlier.at)),
            Self::EarlyResult { at, product } => (at, Some(product)),
            Self::Stalled { at, other, .. } => (at, other.as_ref()),
            Self::Refused { at, .. } => (at, None),
        };
        [Some(&at.place), other.map(|other| &other.place)]
    }
}

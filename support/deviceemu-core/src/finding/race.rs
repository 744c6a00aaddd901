//! The facts of a data race.

use super::facts::{Access, Location};
use crate::decode::Place;

/// Two accesses that conflict, of which neither happens before the other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Race {
    /// The one that the emulator ran later.
    pub access: Access,
    /// The other.
    pub earlier: Access,
    /// The first byte of `access`.
    pub location: Location,
    /// How far apart the threads were, at most, of all that raced at these two lines.
    pub distance: Distance,
    /// What the code around the two shows.
    pub pattern: RacePattern,
}

/// How far apart two threads are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    /// They are lanes of one warp.
    Lanes,
    /// They are in different warps of one block.
    Warps,
    /// They are in different blocks.
    Blocks,
}

/// What the threads of a race were doing.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum RacePattern {
    /// One reads, with `__ldg` or a texture, what the kernel has written.
    CachedRead,
    /// Both are atomic, but one only for its block.
    BlockScope,
    /// The later one follows a read of a flag. The `writer` or the `reader` of the flag has no fence
    /// that is wide enough. If both have, the writer's did not cover the access.
    Flag { writer: bool, reader: bool },
    /// The later one follows a read of a flag, but the earlier one came after the flag was written.
    AfterFlag,
    /// A thread waits for a flag with a plain load. The race is on that flag, or on what follows it.
    PlainFlag,
    /// A barrier stands between the `first` line and the `last`, but a thread came to the first
    /// again while another was at the last.
    NextRound { first: Place, last: Place },
    /// Each reads one cell, and writes it back.
    Update,
    /// One line reads some cells of an array and writes another.
    InPlace,
    /// One line has both write the same cell.
    SameCell,
    /// One is atomic, and the other is not. The atomic one may be a flag's.
    BesideAtomic { is_flag: bool },
    /// One reads a word plainly, after an atomic of its own on a word that others still change.
    ReadAgain,
    /// One reads a cell, which another overwrites further down the code.
    ReadThenWrite,
    /// The later one frees the memory.
    Freed,
    /// None of those.
    Other,
}

//! What the code that computed a bad address shows about its cause.

use crate::decode::Place;

/// Why an address is bad. Arguments count from 1. A `guard` is a branch that the access is behind,
/// and that tests what its index is made from.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)] // the fields are described with their variants
pub enum Clue {
    /// The pointer is this `argument`, whose `value` is in no allocation. Another argument, which
    /// is not used as a pointer, may hold a `misplaced` one.
    Argument {
        argument: usize,
        value: u64,
        misplaced: Option<usize>,
    },
    /// `malloc` has returned null, because a heap of this `limit` had no room.
    HeapFull { limit: u64 },
    /// A kernel freed the memory: `at` this line, if it was in the same launch.
    FreedByKernel { at: Option<Place> },
    /// A 32-bit sum or product in the index overflowed.
    Overflow,
    /// The index is below zero.
    Negative,
    /// It is unsigned, and would have been this negative number.
    Wrapped(i32),
    /// It is made from a signed byte that is negative.
    SignedByte,
    /// It is made from a value in memory.
    FromData,
    /// It steps from row to row by this `argument`, whose value is a `pitch` in bytes.
    Pitch { argument: usize, pitch: u64 },
    /// The memory has as many bytes as it should have elements, which an `argument` may count.
    BytesForElements { argument: Option<usize> },
    /// It is an index into shared memory, and grows with `blockIdx`.
    GlobalIndex,
    /// The launch gave too little dynamic shared memory for it, or none.
    DynamicShared,
    /// It is `by` so many elements more than the thread's own index, which is in bounds.
    Shifted { by: i64, guard: Option<Place> },
    /// The guard lets an index through that is equal to its bound.
    InclusiveGuard { guard: Place },
    /// The guard's `bound` is more than the array's length.
    LooseGuard { guard: Place, bound: u64 },
    /// The guard passed, and the index is out of bounds all the same.
    Guarded { guard: Place },
    /// The grid's last block hangs over the end, and nothing tests the index along these `axes`.
    RoundedUp { axes: Vec<usize> },
    /// There is an index for each of so many threads, and the array has fewer elements.
    MoreThreads(u64),
    /// The same, for blocks.
    MoreBlocks(u64),
}

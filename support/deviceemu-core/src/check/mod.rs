//! The checks: data races, uses of unwritten values, and divergent barriers and warp masks.
//!
//! `exec` tells a [`Checker`] of each access, branch, barrier and fence. The checker knows nothing
//! of `exec`, and never changes a result.
//!
//! # The algorithm
//!
//! **Races** are found by happens-before, as in FastTrack (Flanagan and Freund, PLDI 2009) and
//! ThreadSanitizer. Two accesses race if they touch the same byte, one of them writes, and neither
//! happens before the other. They need not collide, so the answer does not depend on the schedule.
//!
//! Happens-before is the *causality order* of PTX's memory consistency model.
//!
//! - Each access gets an *epoch*: its block, its thread, and the time on its block's clock.
//! - *Shadow memory* (`shadow`, `history`) keeps the epochs of the accesses to each piece of a buffer,
//!   and a new access is compared with those. Most reads of a tile never need to be (`tiles`).
//! - `happens_before` answers with one comparison for barriers of a whole block or warp. A kernel
//!   with any other synchronisation also gives each thread *vector clocks* (`clock`, `knowledge`).
//! - A fence and then a write of a flag is a *release*. A read of the flag and then a fence is an
//!   *acquire*. `flags` carries the clocks from one to the other, and `grid_barrier` across
//!   a `grid.sync()`.
//! - `parent` compares what a child kernel touched with its parent's shadow memory.
//! - `race_pattern` looks at the code around a race, for the advice.
//!
//! **Asynchronous work** has no thread's place in that order. It marks the shared memory that it uses
//! (`flights`), and an access there must come after a wait that saw the work end (`channels`).
//!
//! **Unwritten values** are followed bit by bit, as in Valgrind's Memcheck (Seward and Nethercote,
//! USENIX 2005), and are reported where they are used (`values`). Memory has one bit for each byte,
//! which a write sets. Reading a byte without it *taints* a register, as does reading a register
//! before it is written, or shuffling from an absent lane. A taint keeps its origin through
//! arithmetic and memory. `exec` takes its slow path only for basic blocks that may touch one.
//! A quotient by zero and a new NaN are followed in the same way, so that one which is thrown away
//! gives no warning.
//!
//! **Divergence** is judged when a barrier opens or a warp function completes (`divergence`). Threads
//! that are missing have exited, and the branches that they took tell whether they returned early,
//! which is legal, or skipped it (`skipping`).
//!
//! # Its limits
//!
//! - It sees one run of the compiled kernel, and so only the paths that this input takes.
//! - It departs from PTX three times: `volatile` is strong only for a word that is polled, NVIDIA's
//!   libraries may pass an acquire on by a shuffle, and a matrix instruction orders its warp. The
//!   book's page on the memory model says why.
//! - Time and memory are bounded, so a very old access in a kernel of many locks, or one of very many
//!   unordered readers, gets the benefit of the doubt. `clock` and `history` have the numbers.
//! - Two writes of the same value do not race.
//! - An asynchronous copy is taken to use global memory as it starts.
//! - Memory that the host can reach counts as written, and padding is told only by how it is copied.
//! - Where a skip and a `return` compile to the same code, only the source can tell them apart.
//!   Without it, nothing is reported.

mod accesses;
mod aliases;
mod channels;
mod clock;
mod divergence;
mod epoch;
mod flags;
mod flights;
mod footprint;
mod grid_barrier;
mod happens_before;
mod history;
mod knowledge;
mod named;
mod parent;
mod race;
mod race_pattern;
mod shadow;
mod skipping;
mod source;
mod state;
mod tiles;
mod tree;
mod values;

pub use accesses::digests;
pub use channels::Ticket;
pub use divergence::{Arrival, BarrierOpening, CodeBlock, WarpFunction};
pub use flights::Flight;
pub use footprint::{Footprint, Ranges, Snapshot, Usage};
pub use parent::{LaunchPoint, ParentAccesses};
pub use skipping::Edge;
pub use state::{BlockChecks, Checker, GridChecks};
pub use tiles::TileRead;
pub use values::{
    awaited, downloaded, exchanged, left_in, BadElements, Incoming, Taint, Taints, Unready, Warp,
};

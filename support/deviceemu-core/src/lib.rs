//! Runs PTX on the CPU, and returns its results, its mistakes and its counts.
//!
//! This is the emulator as a library. It has no FFI, files, variables, clock, threads or printing,
//! and builds for WebAssembly. The package `deviceemu` is a CUDA driver made of it.
//!
//! ```
//! use deviceemu_core::finding::{Kind, Severity};
//! use deviceemu_core::{Launch, Memory, Module, Options, Shape};
//!
//! // Each thread doubles one number.
//! let ptx = "
//!     .version 8.0
//!     .target sm_70
//!     .address_size 64
//!     .entry twice(.param .u64 numbers) {
//!         .reg .b32 thread, value;
//!         .reg .b64 start, address;
//!         ld.param.u64 start, [numbers];
//!         mov.u32 thread, %tid.x;
//!         mad.wide.u32 address, thread, 4, start;
//!         ld.global.u32 value, [address];
//!         add.u32 value, value, value;
//!         st.global.u32 [address], value;
//!         ret;
//!     }";
//! let mut memory = Memory::default();
//! let kernel = Module::load(&mut memory, ptx, &[])?.kernel("twice")?;
//! let numbers = memory.upload(&[1u32, 2, 3])?;
//!
//! let launch = Launch::new(&kernel, Shape::linear(1, 3), &[numbers.base.into()])?;
//! let outcome = launch.run(&memory, Options::default());
//! assert!(outcome.findings.is_empty());
//! assert_eq!(numbers.to_vec::<u32>(), [2, 4, 6]);
//!
//! // A fourth thread has no number.
//! let launch = Launch::new(&kernel, Shape::linear(1, 4), &[numbers.base.into()])?;
//! let finding = &launch.run(&memory, Options::default()).findings[0];
//! assert_eq!(finding.mistake.kind(), Kind::OutOfBounds);
//! assert!(finding.render(Severity::Error, false).contains("thread 3 of block 0 reads 4 bytes"));
//! # Ok::<(), deviceemu_core::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | hold memory | [`Memory`], and the [`Allocation`]s that it gives |
//! | load PTX | [`Module`], which has [`Kernel`]s |
//! | join several texts first | [`Linker`] |
//! | run one | [`Launch`], with its [`Shape`], [`Argument`]s and [`Options`] |
//! | see what happened | [`Outcome`], with the types in [`finding`] and [`profile`] |

#![warn(missing_docs)]

// The layers, lowest first. Each imports only those before it.
mod lanes;
pub mod limits;
mod shape;

mod registers;

mod ptx;

mod arith;

pub mod memory;

mod decode;

mod access;

pub mod finding;

mod launch_info;

mod check;
pub mod profile;

mod exec;

mod api;

pub use access::AccessKind;
pub use api::{Argument, Children, Error, Kernel, Launch, Linker, Module, ShapeError};
pub use check::{awaited, downloaded, left_in, Footprint, Ranges, Snapshot, Usage};
pub use decode::{header_name, Place, Source, SourceFile, SourceLine};
pub use exec::{Options, Outcome};
pub use lanes::{Mask, LANES};
pub use memory::{Allocation, Memory};
pub use ptx::{Cause as PtxCause, Error as PtxError};
pub use shape::{Index, Shape};

/// False if Cargo built this crate with `opt-level = 0`, so that kernels run many times slower.
pub const IS_OPTIMISED: bool = cfg!(optimised);

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

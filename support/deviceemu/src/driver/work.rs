//! What a stream can be given to do.

use crate::ffi::HostFunction;
use deviceemu_core::finding::{KernelAt, StreamWork};
use deviceemu_core::memory::{Origin, Owner, Rows};
use deviceemu_core::{Allocation, Launch};
use std::backtrace::Backtrace;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// A launch of a kernel that was loaded into `owner`.
pub struct KernelCall {
    /// The kernel's handle.
    pub kernel: u64,
    pub launch: Launch,
    pub is_cooperative: bool,
    pub owner: Owner,
    /// Its arguments, cut into numbers of at most 8 bytes. Its pointers are among them.
    pub words: Vec<u64>,
    /// The host's stack at the launch, if the kernel is a library's.
    pub caller: Option<Backtrace>,
}

impl KernelCall {
    /// Whether the two kernels store numbers of the same size.
    pub fn stores_like(&self, other: &Self) -> bool {
        let (own, other) = (self.launch.kernel(), other.launch.kernel());
        own.name() == other.name() || own.element_bytes() == other.element_bytes()
    }

    /// How many threads it has in all.
    pub fn threads(&self) -> usize {
        let shape = self.launch.shape();
        let sides = shape.grid.into_iter().chain(shape.block);
        sides.fold(1, |all, side| all.saturating_mul(side as usize))
    }

    /// Its kernel, at the line that declares it.
    pub fn heading(&self) -> KernelAt {
        let kernel = self.launch.kernel();
        KernelAt {
            name: kernel.name().into(),
            place: kernel.heading(),
        }
    }
}

/// `is_plain` says that the call took no stream.
#[derive(Clone)]
pub enum Work {
    Launch(Arc<KernelCall>),
    Copy {
        to: Rows,
        from: Rows,
        is_plain: bool,
    },
    Fill {
        to: Rows,
        value: Box<[u8]>,
        is_plain: bool,
    },
    /// A graph's memory exists already, but no work may use it before this.
    Allocate(Arc<Allocation>),
    Free(Arc<Allocation>),
    /// An event's time.
    Stamp(Arc<OnceLock<Instant>>),
    /// A host function and its argument. It stays in the queue until it has returned.
    /// One from `cuStreamAddCallback` has the handle to tell it, and is called after a fault too.
    Host(HostFunction, u64, Option<u64>),
}

impl Work {
    /// The memory that is kept alive while this waits in the queue.
    pub fn held_bytes(&self) -> usize {
        match self {
            Self::Copy { from, .. } if is_pageable(from) => from.span(),
            Self::Free(allocation) => allocation.len(),
            _ => 0,
        }
    }

    /// What a finding calls it, if it touches memory.
    pub fn described(&self) -> Option<StreamWork> {
        Some(match self {
            Self::Launch(call) => StreamWork::Kernel(call.launch.kernel().name().into()),
            Self::Copy { is_plain: true, .. } => StreamWork::PlainCopy,
            Self::Copy { .. } => StreamWork::Copy,
            Self::Fill { is_plain: true, .. } => StreamWork::PlainMemset,
            Self::Fill { .. } => StreamWork::Memset,
            Self::Allocate(_) => StreamWork::Allocation,
            Self::Free(_) => StreamWork::Free,
            Self::Stamp(_) | Self::Host(..) => return None,
        })
    }
}

pub fn is_pageable(rows: &Rows) -> bool {
    rows.allocation.origin == Origin::Pageable
}

/// Whether a copy brings device memory to where the host can read it.
pub fn is_download(to: &Rows, from: &Rows) -> bool {
    to.allocation.origin.is_on_host() && !from.allocation.origin.is_on_host()
}

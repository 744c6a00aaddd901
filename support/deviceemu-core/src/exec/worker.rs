//! One worker's share of a launch: what it has produced, and what it remembers between instructions.

use super::child::Runtime;
use super::patience::Patience;
use super::pattern::Pattern;
use crate::access::Group;
use crate::check::Checker;
use crate::decode::Site;
use crate::finding::{Failure, Findings};
use crate::launch_info::LaunchInfo;
use crate::memory::Allocation;
use crate::profile::Profiler;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

/// How many instructions, and how many registers, have a slot of their own in a worker's small caches.
pub const CACHED_SITES: usize = 256;
pub const CACHED_REGISTERS: usize = 32;

/// The launch must end; the reason is in the worker's findings or its failure.
pub struct Stop;

/// How far the launch has got, which all its workers share.
#[derive(Default)]
pub struct GridProgress {
    /// The blocks that have been handed out.
    pub started: AtomicU64,
    /// It grows as blocks finish, though not for every one.
    pub finished: AtomicU64,
    pub stopped: AtomicBool,
    /// In a cooperative launch, the fewest grid barriers that a finished block reached, and that block.
    pub fewest_arrivals: Mutex<Option<(u64, u64)>>,
}

/// Text from a kernel, in pieces that each have their block.
pub type Output = Vec<(u64, Vec<u8>)>;

pub struct Worker<'a> {
    pub launch: &'a LaunchInfo<'a>,
    pub progress: &'a GridProgress,
    pub checker: Option<Checker<'a>>,
    pub profiler: Option<Profiler<'a>>,

    pub findings: Findings,
    pub failure: Option<Failure>,
    pub printed: Output,
    pub assertions: Output,
    pub printed_bytes: usize,
    pub most_output: usize,

    /// The allocations used so far, and their indices in that list by address.
    pub allocations: Vec<&'a Arc<Allocation>>,
    pub allocation_indices: HashMap<u64, usize>,
    /// For each site, the allocation that it used last, and the offset that it last loaded from.
    pub last_allocations: [u32; CACHED_SITES],
    pub last_offsets: [u64; CACHED_SITES],
    /// The shared addresses that were last loaded through, by register.
    pub patterns: [Pattern; CACHED_REGISTERS],
    /// The lanes of the current access. It is kept only to save allocating.
    pub groups: Vec<Group<'a>>,

    pub steps: u64,
    pub patience: Patience,
    /// Whether `malloc` has returned null, and where each allocation was freed, by its slot.
    pub heap_was_full: bool,
    pub freed_at: HashMap<u64, Site>,
    pub runtime: Runtime,
}

impl<'a> Worker<'a> {
    /// With no checker and no profiler yet.
    pub fn new(launch: &'a LaunchInfo<'a>, progress: &'a GridProgress, budget: u64) -> Self {
        Self {
            launch,
            progress,
            checker: None,
            profiler: None,
            findings: Findings::default(),
            failure: None,
            printed: Vec::new(),
            assertions: Vec::new(),
            printed_bytes: 0,
            most_output: usize::MAX,
            allocations: Vec::new(),
            allocation_indices: HashMap::new(),
            last_allocations: [0; CACHED_SITES],
            last_offsets: [0; CACHED_SITES],
            patterns: Default::default(),
            groups: Vec::new(),
            steps: 0,
            patience: Patience::new(budget),
            heap_was_full: false,
            freed_at: HashMap::new(),
            runtime: Runtime::default(),
        }
    }

    pub fn fail(&mut self, failure: Failure) -> Stop {
        self.failure.get_or_insert(failure);
        Stop
    }
}

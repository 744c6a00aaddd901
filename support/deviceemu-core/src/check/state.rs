//! What the checks remember: for a whole launch, for each worker, and for each block.

use super::aliases::Aliases;
use super::channels::Channels;
use super::clock::Clocks;
use super::flags::{BlockReleases, Flags};
use super::flights::Flights;
use super::footprint::{Footprint, Ranges};
use super::grid_barrier::GridBarrier;
use super::happens_before::HappensBefore;
use super::shadow::Shadow;
use super::skipping::{Edge, Verdict};
use super::tiles::Deferred;
use super::values::{FrameChecks, Leftover, Return, ValueChecks};
use crate::access::Class;
use crate::decode::{SharedVariable, Site};
use crate::finding::Findings;
use crate::lanes::{lanes_of_warp, Mask, LANES};
use crate::launch_info::LaunchInfo;
use crate::memory::{Allocation, Origin, Written};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

/// What all the workers of a launch share.
pub struct GridChecks {
    /// The shadow memory of each allocation, by its address.
    pub(super) shadows: Mutex<HashMap<u64, Arc<Shadow>>>,
    pub(super) keeps_footprints: bool,
    pub(super) leftovers: Mutex<Vec<Leftover>>,
}

impl GridChecks {
    pub fn new(keeps_footprints: bool) -> Self {
        Self {
            shadows: Mutex::default(),
            keeps_footprints,
            leftovers: Mutex::default(),
        }
    }

    pub(super) fn shadow_of(&self, allocation: &Allocation) -> Arc<Shadow> {
        let mut shadows = self.shadows.lock().unwrap_or_else(PoisonError::into_inner);
        shadows
            .entry(allocation.base)
            .or_insert_with(|| Arc::new(Shadow::paged(allocation.len())))
            .clone()
    }
}

/// One worker's checks.
pub struct Checker<'a> {
    pub(super) launch: &'a LaunchInfo<'a>,
    pub(super) grid: &'a GridChecks,
    /// By the index in a `Target::Global`.
    pub(super) allocations: Vec<Watched<'a>>,
    /// Those in global memory. A kernel that has any runs on one worker.
    pub(super) flags: Flags,
    pub(super) grid_barrier: GridBarrier,
    clocks: Rc<Clocks>,
    /// What taking a branch does about the synchronisation at the end of a basic block.
    pub(super) verdicts: HashMap<(Edge, u32, Site), Verdict>,
    pub(super) findings: Findings,
    pub values: ValueChecks,
    /// Work done on flags, in the budget's steps, so that a spin lock uses that up in good time.
    pub steps: u64,
}

pub struct Watched<'a> {
    pub allocation: &'a Arc<Allocation>,
    /// `None` while nothing is thought to write it, since reads alone cannot race.
    pub shadow: Option<Arc<Shadow>>,
    pub touched: BTreeMap<(Site, Class), Ranges>,
}

impl<'a> Checker<'a> {
    pub fn new(launch: &'a LaunchInfo<'a>, grid: &'a GridChecks) -> Self {
        Self {
            launch,
            grid,
            allocations: Vec::new(),
            flags: Flags::default(),
            grid_barrier: GridBarrier::default(),
            clocks: Rc::default(),
            verdicts: HashMap::new(),
            findings: Findings::default(),
            values: ValueChecks::default(),
            steps: 0,
        }
    }

    /// The worker has met another allocation, which takes the next index.
    pub fn first_use(&mut self, allocation: &'a Arc<Allocation>) {
        let may_be_written = self.launch.function().written_through.is_none_or(|words| {
            matches!(allocation.origin, Origin::Variable { .. })
                || self
                    .launch
                    .words_pointing_to(allocation)
                    .any(|word| word < 64 && words >> word & 1 == 1)
        });
        let shadow = (may_be_written && !allocation.origin.is_read_only())
            .then(|| self.grid.shadow_of(allocation));
        self.allocations.push(Watched {
            allocation,
            shadow,
            touched: BTreeMap::new(),
        });
    }

    /// What it found, and what the worker touched.
    pub fn finish(mut self) -> (Findings, Vec<Footprint>) {
        self.hand_in_leftovers();
        let mut footprints = Vec::new();
        for Watched {
            allocation,
            touched,
            ..
        } in self.allocations
        {
            allocation.buffer.written.settle();
            for ((site, class), ranges) in touched {
                let place = self.launch.program.sites.place(site);
                footprints.push(Footprint::new(
                    allocation.clone(),
                    class,
                    Some(place),
                    ranges,
                ));
            }
        }
        (self.findings, footprints)
    }
}

/// What the checks know of one block. It is empty if they are off.
#[derive(Default)]
pub struct BlockChecks {
    pub(super) index: u64,
    pub(super) order: HappensBefore,
    /// Those in shared memory.
    pub(super) flags: Flags,
    pub(super) releases: BlockReleases,
    /// The last barrier that the whole block passed.
    pub(super) last_barrier: Option<Site>,
    /// By compartment; `None` for other kernels' variables.
    pub(super) shared: Vec<Option<SharedChecks>>,
    pub(super) warps: Vec<WarpChecks>,
    pub(super) aliases: Aliases,
    pub(super) channels: Channels,
    /// The time of the last barrier that some thread has run `fence.proxy.async` after.
    pub(super) fenced_barrier: u32,
}

pub struct SharedChecks {
    pub written: Written,
    pub shadow: Shadow,
    pub deferred: Deferred,
    pub flights: Flights,
    /// Cooperative groups clear what they need of it with atomics, so it counts as written.
    is_reserved: bool,
}

#[derive(Default)]
pub struct WarpChecks {
    /// The lanes that have a thread, and those of them that have not exited.
    pub present: Mask,
    pub live: Mask,
    /// The branches that lanes have taken since the last barrier, if a synchronisation may follow.
    pub branches: Vec<(Edge, Mask)>,
    /// Those of them that were taken before an earlier barrier, by lanes that never reached it.
    pub returns: Vec<Return>,
    /// By the number of the warp's frame.
    pub frames: Vec<FrameChecks>,
    /// The time of each lane's last `fence.proxy.async`.
    pub proxy_fences: [u32; LANES],
}

impl BlockChecks {
    pub fn new(checker: &Checker) -> Self {
        let launch = checker.launch;
        let shared = |bytes, variable: &SharedVariable| SharedChecks {
            is_reserved: variable.is_reserved(),
            written: Written::none(bytes),
            shadow: Shadow::whole(bytes),
            deferred: Deferred::default(),
            flights: Flights::new(if launch.needs.synchronisation.asynchronous {
                bytes
            } else {
                0
            }),
        };
        let threads = launch.shape.threads();
        let warp = |index| WarpChecks {
            present: lanes_of_warp(index, threads),
            ..WarpChecks::default()
        };
        Self {
            order: HappensBefore::new(launch.needs.synchronisation, checker.clocks.clone()),
            shared: launch
                .shared_sizes()
                .zip(&launch.program.shared)
                .map(|(bytes, variable)| Some(shared(bytes?, variable)))
                .collect(),
            warps: (0..threads.div_ceil(32)).map(warp).collect(),
            ..Self::default()
        }
    }

    pub fn is_on(&self) -> bool {
        !self.warps.is_empty()
    }

    /// Forgets the last block, for block `index`.
    pub fn start(&mut self, index: u64) {
        (self.index, self.fenced_barrier) = (index, 0);
        self.order.start(index as u32);
        (self.flags, self.releases, self.last_barrier, self.channels) = Default::default();
        for shared in self.shared.iter_mut().flatten() {
            shared.written.clear();
            if shared.is_reserved {
                shared.written.mark(0..shared.written.len());
            }
            shared.shadow.clear();
            shared.deferred.clear();
            shared.flights.clear();
        }
        for warp in &mut self.warps {
            warp.live = warp.present;
            warp.branches.clear();
            warp.returns.clear();
            warp.proxy_fences = [0; LANES];
        }
    }
}

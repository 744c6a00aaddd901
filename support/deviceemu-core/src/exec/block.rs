//! A block's state: its warps, its shared memory and its barriers.

use super::mbarrier::MBarriers;
use super::warp::Warp;
use crate::check::{BlockChecks, Checker};
use crate::decode::Site;
use crate::lanes::{Mask, LANES};
use crate::launch_info::LaunchInfo;
use crate::memory::{Bytes, POISON};

/// The threads that have reached one barrier.
pub struct BarrierState {
    pub number: u32,
    /// How many are to come, if not all the block's live threads.
    pub expected: Option<u32>,
    pub threads: u32,
    /// How many came with a true predicate, for `__syncthreads_count` and its kin.
    pub true_predicates: u32,
    /// By warp.
    pub arrived: [Mask; LANES],
}

/// What a block's warps have in common.
#[derive(Default)]
pub struct Common {
    /// Counting along x, then y, then z.
    pub index: u64,
    /// By compartment; `None` for other kernels' variables.
    pub shared: Vec<Option<Bytes>>,
    pub live_threads: u32,
    /// It has changed global memory since it last began to run.
    pub changed_global: bool,
    /// Those that some thread has reached.
    pub barriers: Vec<BarrierState>,
    pub mbarriers: MBarriers,
    /// How often it has reached `grid.sync()`, and the instruction and the thread that last did.
    pub grid_arrivals: u64,
    pub last_arrival: (Site, u32),
    pub checks: BlockChecks,
}

pub struct Block {
    pub common: Common,
    pub warps: Vec<Warp>,
    /// The worker's steps when it last began to run this block.
    pub started_at: u64,
}

impl Block {
    /// `None` if the host has no room, here and in `start`.
    pub fn new(launch: &LaunchInfo, checker: Option<&Checker>) -> Option<Box<Self>> {
        let mut common = Common::default();
        for bytes in launch.shared_sizes() {
            common.shared.push(match bytes {
                Some(bytes) => Some(Bytes::private(bytes, POISON)?),
                None => None,
            });
        }
        if let Some(checker) = checker {
            common.checks = BlockChecks::new(checker);
        }
        let warps = (0..launch.shape.threads().div_ceil(32))
            .map(|index| Warp::new(launch, index))
            .collect();
        Some(Box::new(Self {
            common,
            warps,
            started_at: 0,
        }))
    }

    /// Makes a new or finished block into block `index` at its first instruction.
    pub fn start(mut self: Box<Self>, launch: &LaunchInfo, index: u64) -> Option<Box<Self>> {
        let common = &mut self.common;
        (common.index, common.live_threads) = (index, launch.shape.threads());
        common.barriers.clear();
        common.mbarriers = MBarriers::default();
        common.grid_arrivals = 0;
        common
            .shared
            .iter_mut()
            .flatten()
            .for_each(|bytes| bytes.fill_first(bytes.len(), POISON));
        common.checks.start(index);
        self.warps
            .iter_mut()
            .try_for_each(|warp| warp.start(launch, index))?;
        if common.checks.is_on() {
            for warp in &mut self.warps {
                // The kernel's own frame is the first that a warp makes.
                warp.start_checking(0, launch, &mut common.checks);
            }
        }
        Some(self)
    }
}

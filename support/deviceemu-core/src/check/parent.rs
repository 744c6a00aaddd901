//! Races between a kernel and the children that it launches.
//!
//! A child runs after its parent here, but on a GPU it may start at once. So the parent's shadow
//! memory is kept, and what the child touched is looked up in it. Only the accesses that happen
//! before the launch are in order with the child's.

use super::epoch::Epoch;
use super::footprint::Footprint;
use super::shadow::Shadow;
use super::state::{BlockChecks, GridChecks};
use crate::access::AccessKind;
use crate::decode::{Site, Synchronisation};
use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

/// What a thread knew when it launched a child.
#[derive(Clone, Copy)]
pub struct LaunchPoint {
    launch: Epoch,
    barrier: u32,
    warp_barrier: u32,
    uses: Synchronisation,
}

impl LaunchPoint {
    /// No vector clock is kept, so where there were some, an earlier access gets the benefit of the doubt.
    fn follows(&self, access: Epoch) -> bool {
        let (own, other) = (self.launch.thread(), access.thread());
        let in_block = own == other
            || self.uses.partial_barriers
            || access.time < self.barrier
            || own / 32 == other / 32 && access.time < self.warp_barrier;
        access.time == 0
            || access.time < self.launch.time
                && (self.uses.flags || access.block == self.launch.block && in_block)
    }
}

impl BlockChecks {
    /// A thread launches a child now.
    pub fn launch_point(&mut self, thread: u32) -> LaunchPoint {
        let order = &mut self.order;
        order.tick();
        LaunchPoint {
            launch: order.epoch(0, thread),
            barrier: order.last_barrier(),
            warp_barrier: order.last_warp_barrier(thread / 32),
            uses: order.uses,
        }
    }
}

/// The accesses of a grid that has ended.
#[derive(Default)]
pub struct ParentAccesses(HashMap<u64, Arc<Shadow>>);

/// One of them.
pub struct ParentAccess {
    pub site: Site,
    pub block: u32,
    pub thread: u32,
    pub kind: AccessKind,
    pub offset: usize,
}

impl ParentAccesses {
    pub fn take(checks: &mut GridChecks) -> Self {
        Self(std::mem::take(
            checks
                .shadows
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner),
        ))
    }

    /// The first that races with what a child `touched`, which was launched at `point`.
    pub fn first_race(&self, touched: &Footprint, point: &LaunchPoint) -> Option<ParentAccess> {
        let (shadow, mut found) = (self.0.get(&touched.allocation.base)?, None);
        for range in touched.ranges.iter() {
            shadow.visit(range.clone(), &mut |offset, epoch, class| {
                if class.conflicts_with(touched.usage.0) && !point.follows(epoch) {
                    found.get_or_insert(ParentAccess {
                        site: epoch.site(),
                        block: epoch.block,
                        thread: epoch.thread(),
                        kind: class.kind(),
                        offset,
                    });
                }
            });
        }
        found
    }
}

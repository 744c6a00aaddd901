//! The order that `grid.sync()` makes.
//!
//! Every barrier of a grid uses the same word. As a flag, that would order too much: a block that is
//! slow to leave one barrier would acquire what others have released on reaching the next, and a race
//! between the two barriers would go unseen. So an arrival counts only once its barrier has opened.

use super::clock::VectorClock;
use super::happens_before::HappensBefore;
use crate::access::WarpAccess;
use crate::lanes::{lanes, thread_number};

#[derive(Default)]
pub struct GridBarrier {
    /// The blocks that have reached it, and what they had done.
    arrivals: u64,
    arrived: VectorClock,
    /// What they had all done when it last opened.
    opened: VectorClock,
}

impl GridBarrier {
    /// An access to the barrier's word, in a grid of so many `blocks`. A block's threads have met
    /// just before one of them adds to it.
    #[cold]
    pub fn access(&mut self, access: &WarpAccess, order: &mut HappensBefore, blocks: u64) {
        if access.request.class.writes() {
            (self.arrived).add_block(order.block, order.last_barrier(), &order.clocks);
            self.arrivals += 1;
            if self.arrivals.is_multiple_of(blocks) {
                self.opened = std::mem::take(&mut self.arrived);
            }
            return;
        }
        for lane in lanes(access.groups[0].mask) {
            let (known, clocks) = order.learn(thread_number(access.warp, lane));
            known.view.before.join(&self.opened, clocks);
        }
    }
}

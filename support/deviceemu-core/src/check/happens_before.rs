//! Happens-before, as one block's threads know it.
//!
//! The block has one clock, which ticks at every barrier, fence and flag. To know that a thread's
//! accesses happen before yours is to know a time that they were all earlier than.

use super::clock::Clocks;
use super::epoch::Epoch;
use super::knowledge::{Knowledge, Released};
use crate::decode::{Fence, Scope, Site, Synchronisation};
use crate::lanes::{lanes, thread_number, Mask, LANES};
use std::rc::Rc;

#[derive(Default)]
pub struct HappensBefore {
    pub block: u32,
    pub uses: Synchronisation,
    pub clocks: Rc<Clocks>,
    now: u32,
    /// The time of the last barrier of the whole block, and of each whole warp. Most kernels need
    /// no more than these, and never make a vector clock.
    barrier: u32,
    warp_barriers: [u32; LANES],
    /// The time of each warp's last shuffle or vote, which only a library may rely on.
    shuffles: [u32; LANES],
    /// What every thread knew at the last barrier of the whole block.
    common: Rc<Knowledge>,
    /// What each thread knows, if it has learned more since.
    threads: Vec<Option<Rc<Knowledge>>>,
    /// By barrier, what the threads knew that have arrived at it and gone on.
    arrived: Vec<(u32, Knowledge)>,
}

impl HappensBefore {
    /// For no block yet.
    pub fn new(uses: Synchronisation, clocks: Rc<Clocks>) -> Self {
        Self {
            uses,
            clocks,
            ..Self::default()
        }
    }

    /// Forgets the last block, for this one.
    pub fn start(&mut self, block: u32) {
        (self.block, self.now, self.warp_barriers) = (block, 0, [0; LANES]);
        (self.barrier, self.shuffles) = (self.tick(), [0; LANES]);
        if self.has_clocks() {
            (self.common, self.arrived) = Default::default();
            self.threads.clear();
        }
    }

    #[inline(always)]
    pub fn epoch(&self, site: Site, thread: u32) -> Epoch {
        Epoch::new(self.block, self.now, site, thread)
    }

    #[inline(always)]
    pub fn now(&self) -> u32 {
        self.now
    }

    #[inline(always)]
    pub fn last_barrier(&self) -> u32 {
        self.barrier
    }

    pub fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        // Blocks that talk keep their times in step, so that a search can stop at the older ones.
        if self.uses.flags {
            self.now = self.now.max(self.clocks.now.get().saturating_add(1));
            self.clocks.now.set(self.now);
        }
        self.now
    }

    /// Whether `earlier` happens before what `thread` does now. It gets the benefit of any doubt.
    #[inline(always)]
    pub fn precedes(&self, earlier: Epoch, thread: u32) -> bool {
        self.plainly_precedes(earlier, thread)
            || self.has_clocks() && self.knows(thread, earlier, true) != Some(false)
    }

    /// The same, if it can be told for sure and quickly.
    #[inline(always)]
    pub fn surely_precedes(&self, earlier: Epoch, thread: u32) -> bool {
        self.plainly_precedes(earlier, thread)
            || self.has_clocks() && self.knows(thread, earlier, false) == Some(true)
    }

    fn knows(&self, thread: u32, earlier: Epoch, thorough: bool) -> Option<bool> {
        (self.clocks).covers(&self.knowledge(thread).view.before, earlier, thorough)
    }

    /// The same, by the thread's own order and the barriers of its whole block and its whole warp.
    #[inline(always)]
    pub fn plainly_precedes(&self, earlier: Epoch, thread: u32) -> bool {
        let warp = thread as usize / 32 % LANES;
        self.precedes_all(earlier)
            || earlier.block == self.block
                && (earlier.thread() == thread
                    || earlier.thread() / 32 == thread / 32
                        && earlier.time < self.warp_barriers[warp])
    }

    /// The time of the last barrier of a whole warp.
    pub fn last_warp_barrier(&self, warp: u32) -> u32 {
        self.warp_barriers[warp as usize]
    }

    /// Whether a barrier puts `earlier` before what any thread of the block does now.
    #[inline(always)]
    pub fn precedes_all(&self, earlier: Epoch) -> bool {
        earlier.time == 0 || earlier.block == self.block && earlier.time < self.barrier
    }

    /// Whether some threads may know more than the barriers of their block and their warp tell.
    #[inline(always)]
    pub fn has_clocks(&self) -> bool {
        self.uses.flags || self.uses.partial_barriers
    }

    /// Whether `earlier` would happen before what `thread` does now, had it just fenced.
    pub fn has_observed(&self, earlier: Epoch, thread: u32) -> bool {
        let known = self.knowledge(thread);
        let in_block = &known.observed_in_block;
        [&known.view.observed, &in_block.before, &in_block.observed]
            .iter()
            .any(|clock| self.clocks.covers(clock, earlier, true) != Some(false))
    }

    pub fn knowledge(&self, thread: u32) -> &Knowledge {
        let own = self.threads.get(thread as usize).and_then(Option::as_ref);
        own.unwrap_or(&self.common)
    }

    /// What the thread knows, to add to.
    pub fn learn(&mut self, thread: u32) -> (&mut Knowledge, &Clocks) {
        self.own(thread);
        let own = self.threads[thread as usize].get_or_insert_with(|| self.common.clone());
        (Rc::make_mut(own), &self.clocks)
    }

    fn own(&mut self, thread: u32) -> &mut Option<Rc<Knowledge>> {
        let needed = self.threads.len().max(thread as usize + 1);
        self.threads.resize(needed, None);
        &mut self.threads[thread as usize]
    }

    /// What `thread` releases at `scope`: all that it knows, and its accesses before the last tick.
    pub fn release(&mut self, thread: u32, scope: Scope) -> Released {
        let (block, now, uses) = (self.block, self.now, self.uses);
        let (Knowledge { view, .. }, clocks) = self.learn(thread);
        (view.before).add_lanes(block, thread / 32, 1 << (thread % 32), now, clocks);
        let mut released = Released::default();
        if scope == Scope::Device {
            released.to_device = view.before.clone();
        }
        if uses.block_scope {
            released.to_block = view.clone();
        }
        released
    }

    pub fn fence(&mut self, warp: u32, mask: Mask, Fence { scope, ordering }: Fence) {
        self.tick();
        for thread in lanes(mask).map(|lane| thread_number(warp, lane)) {
            if ordering.acquires {
                let (known, clocks) = self.learn(thread);
                known.acquire_observed(scope, clocks);
            }
            if ordering.releases {
                let mut released = self.release(thread, scope);
                let (uses, known) = (self.uses, self.learn(thread).0);
                if scope == Scope::Device {
                    known.view.fenced = released.to_device;
                }
                if uses.block_scope {
                    released.to_block.fenced = known.view.fenced.clone();
                    known.fenced_in_block = released.to_block;
                }
            }
        }
    }

    /// Adds what some lanes know to `all`.
    fn gather(&self, warp: u32, mask: Mask, all: &mut Knowledge) {
        let mut last = std::ptr::null();
        for known in lanes(mask).map(|lane| self.knowledge(thread_number(warp, lane))) {
            if !std::ptr::eq(std::mem::replace(&mut last, known), known) {
                all.join(known, &self.clocks);
            }
        }
    }

    /// Every lane of the `groups` comes to know `all`, and what any other knows. If it is `a_barrier`,
    /// that includes each other's accesses so far.
    fn meet(&mut self, groups: &[(u32, Mask)], mut all: Knowledge, a_barrier: bool) {
        for &(warp, mask) in groups {
            self.gather(warp, mask, &mut all);
            if a_barrier {
                all.view
                    .before
                    .add_lanes(self.block, warp, mask, self.now, &self.clocks);
            }
        }
        let all = Rc::new(all);
        for &(warp, mask) in groups {
            lanes(mask).for_each(|lane| *self.own(thread_number(warp, lane)) = Some(all.clone()));
        }
    }

    /// Every thread of the block waits for every other.
    pub fn block_barrier(&mut self) {
        self.barrier = self.tick();
        if self.uses.flags {
            let common = Rc::make_mut(&mut self.common);
            self.threads
                .dedup_by_key(|own| own.as_ref().map(Rc::as_ptr));
            self.threads
                .iter()
                .flatten()
                .for_each(|own| common.join(own, &self.clocks));
            common
                .view
                .before
                .add_block(self.block, self.barrier, &self.clocks);
        }
        self.threads.clear();
    }

    /// `bar.arrive`: the lanes pass on what they have done, but learn nothing.
    pub fn arrive(&mut self, barrier: u32, warp: u32, mask: Mask) {
        let mut all = self.take_arrived(barrier).unwrap_or_default();
        self.pass_on(warp, mask, &mut all);
        self.arrived.push((barrier, all));
    }

    /// Adds what some lanes know, and their accesses so far, to `all`.
    pub fn pass_on(&mut self, warp: u32, mask: Mask, all: &mut Knowledge) {
        let now = self.tick();
        self.gather(warp, mask, all);
        (all.view.before).add_lanes(self.block, warp, mask, now, &self.clocks);
    }

    /// Some lanes come to know what others have passed on.
    pub fn take_in(&mut self, warp: u32, mask: Mask, passed: &Knowledge) {
        self.meet(&[(warp, mask)], passed.clone(), false);
    }

    fn take_arrived(&mut self, barrier: u32) -> Option<Knowledge> {
        let index = (self.arrived.iter()).position(|&(number, _)| number == barrier)?;
        Some(self.arrived.swap_remove(index).1)
    }

    /// A barrier opens for only some of the block: the lanes of each warp that are `waiting`.
    pub fn named_barrier(&mut self, barrier: u32, waiting: &[(u32, Mask)]) {
        self.tick();
        let arrived = self.take_arrived(barrier).unwrap_or_default();
        self.meet(waiting, arrived, true);
    }

    pub fn warp_barrier(&mut self, warp: u32, members: Mask) {
        let now = self.tick();
        if members == Mask::MAX {
            self.warp_barriers[warp as usize] = now;
        }
        if self.has_clocks() {
            self.meet(&[(warp, members)], Knowledge::default(), true);
        }
    }

    pub fn shuffle(&mut self, warp: u32) {
        self.shuffles[warp as usize] = self.tick();
    }

    /// Whether `earlier` is from the warp of `thread`, which has shuffled or voted since.
    pub fn has_shuffled_since(&self, earlier: Epoch, thread: u32) -> bool {
        (earlier.block, earlier.thread() / 32) == (self.block, thread / 32)
            && earlier.time < self.shuffles[thread as usize / 32]
    }

    /// The lanes tell each other what flags have told them. It does not order their own accesses.
    pub fn share(&mut self, warp: u32, members: Mask) {
        self.meet(&[(warp, members)], Knowledge::default(), false);
    }
}

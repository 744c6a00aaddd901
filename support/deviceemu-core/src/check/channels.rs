//! Which threads know that asynchronous work has ended.
//!
//! Work ends in order on its *channel*: a thread's `cp.async`s, its bulk stores, a warpgroup's
//! products, or the phases of an mbarrier. A wait *sees* that so many pieces of a channel's work have
//! ended. An access is safe from a piece of work if a wait that saw it end happens before the access.

use super::epoch::Epoch;
use super::happens_before::HappensBefore;
use super::knowledge::Knowledge;
use super::state::BlockChecks;
use crate::decode::AsyncWork;
use crate::finding::AsyncCause;
use crate::lanes::{lanes, thread_number, Mask};
use std::cell::Cell;
use std::collections::VecDeque;

/// A channel remembers so many waits. Work that ended before those is taken to be known to all.
const MOST_WAITS: usize = 1 << 12;

/// A piece of work's place on its channel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub work: AsyncWork,
    /// The thread, the warpgroup's first thread, or the mbarrier's number.
    pub(super) owner: u32,
    pub(super) number: u32,
}

impl Ticket {
    /// For a copy that ends with a `phase` of the mbarrier with this `number`.
    pub fn of_phase(number: u32, phase: u32) -> Self {
        Self {
            work: AsyncWork::BulkLoad,
            owner: number,
            number: phase,
        }
    }
}

/// Some lanes have seen that the first `count` pieces have ended.
struct Wait {
    count: u32,
    warp: u32,
    mask: Mask,
    time: u32,
}

#[derive(Default)]
struct Channel {
    /// How many pieces have been started, and how many had been as each unawaited group was committed.
    started: u32,
    groups: VecDeque<u32>,
    committed: u32,
    /// In the order of their counts.
    waits: Vec<Wait>,
    forgotten: u32,
    /// The first so many pieces also end with a phase of an mbarrier.
    relays: Vec<(u32, Ticket)>,
    /// The last thread that was found to know of some pieces, and of how many.
    known: Cell<(u32, u32)>,
    /// For an mbarrier: when it was set up, what its arrivals have released, and what they had as
    /// the last phase ended.
    set_up: Epoch,
    arrived: Knowledge,
    released: Knowledge,
}

/// Who knows that a piece of work has ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KnownBy {
    Nobody,
    Others,
    Thread,
    All,
}

/// By the kind of work, and then by owner.
#[derive(Default)]
pub struct Channels([Vec<Channel>; 4]);

impl Channels {
    fn of(&mut self, work: AsyncWork, owner: u32) -> &mut Channel {
        let channels = &mut self.0[work as usize];
        if channels.len() <= owner as usize {
            channels.resize_with(owner as usize + 1, Channel::default);
        }
        &mut channels[owner as usize]
    }

    fn mbarrier(&mut self, number: u32) -> &mut Channel {
        self.of(AsyncWork::BulkLoad, number)
    }

    pub fn known(&self, ticket: Ticket, thread: u32, order: &HappensBefore) -> KnownBy {
        let channel = &self.0[ticket.work as usize][ticket.owner as usize];
        let (knower, count) = channel.known.get();
        let waits = &channel.waits;
        let waits = &waits[waits.partition_point(|wait| wait.count <= ticket.number)..];
        if ticket.number < channel.forgotten
            || (waits.first()).is_some_and(|wait| wait.time < order.last_barrier())
        {
            return KnownBy::All;
        }
        if knower == thread && ticket.number < count {
            return KnownBy::Thread;
        }
        let precedes = |wait: &&Wait| {
            let epoch =
                |lane| Epoch::new(order.block, wait.time, 0, thread_number(wait.warp, lane));
            lanes(wait.mask).any(|lane| order.precedes(epoch(lane), thread))
        };
        let is_own = |wait: &&Wait| wait.warp == thread / 32 && wait.mask >> (thread % 32) & 1 == 1;
        if let Some(wait) = (waits.iter().find(is_own)).or_else(|| waits.iter().find(precedes)) {
            channel.known.set((thread, wait.count));
            return KnownBy::Thread;
        }
        let relays = &channel.relays;
        let mut known = if waits.is_empty() {
            KnownBy::Nobody
        } else {
            KnownBy::Others
        };
        for &(_, phase) in &relays[relays.partition_point(|relay| relay.0 <= ticket.number)..] {
            if known < KnownBy::Thread {
                known = known.max(self.known(phase, thread, order));
            }
        }
        known
    }

    /// Why a thread does not know that some work has ended.
    pub fn cause(&self, ticket: Ticket, thread: u32, known: KnownBy) -> AsyncCause {
        let channel = &self.0[ticket.work as usize][ticket.owner as usize];
        let is_relayed = (channel.relays.last()).is_some_and(|relay| ticket.number < relay.0);
        match known {
            KnownBy::Nobody if is_relayed || ticket.number < channel.committed => {
                AsyncCause::NotAwaited(ticket.work)
            }
            KnownBy::Nobody if ticket.work == AsyncWork::BulkLoad => {
                AsyncCause::NotAwaited(ticket.work)
            }
            // Another warpgroup may just not have reached its commit yet.
            KnownBy::Nobody
                if ticket.work == AsyncWork::Product
                    && owner(ticket.work, thread) != ticket.owner =>
            {
                AsyncCause::NotAwaited(ticket.work)
            }
            KnownBy::Nobody => AsyncCause::NotCommitted(ticket.work),
            _ => AsyncCause::AwaitedByOthers(ticket.work),
        }
    }
}

impl Channel {
    fn see(&mut self, wait: Wait) {
        let mut alike = self
            .waits
            .iter()
            .rev()
            .take_while(|it| it.count >= wait.count);
        if alike.any(|it| it.warp == wait.warp && wait.mask & !it.mask == 0) {
            return;
        }
        if self.waits.len() == MOST_WAITS {
            let mut dropped = self.waits.drain(..MOST_WAITS / 2);
            self.forgotten = dropped.next_back().map_or(0, |wait| wait.count);
        }
        let after = self.waits.partition_point(|it| it.count <= wait.count);
        self.waits.insert(after, wait);
    }
}

/// The thread that owns the channel of `thread`'s work. Each warp counts a warpgroup's for itself.
fn owner(work: AsyncWork, thread: u32) -> u32 {
    match work {
        AsyncWork::Product => thread / 128 * 128,
        _ => thread,
    }
}

/// For work that is committed in groups. A warp's first thread stands for it in a product.
impl BlockChecks {
    pub fn start_work(&mut self, work: AsyncWork, thread: u32) -> Ticket {
        let owner = owner(work, thread);
        let channel = self.channels.of(work, thread);
        channel.started += 1;
        Ticket {
            work,
            owner,
            number: channel.started - 1,
        }
    }

    pub fn commit(&mut self, work: AsyncWork, thread: u32) {
        let channel = self.channels.of(work, thread);
        channel.groups.push_back(channel.started);
        channel.committed = channel.started;
    }

    /// Waits for all but the `newest` groups, and says how many pieces that has seen end, if any.
    pub fn wait_for_groups(&mut self, work: AsyncWork, thread: u32, newest: usize) -> Option<u32> {
        let groups = &mut self.channels.of(work, thread).groups;
        let count = groups
            .drain(..groups.len().saturating_sub(newest))
            .next_back()?;
        self.channels.of(work, owner(work, thread)).see(Wait {
            count,
            warp: thread / 32,
            mask: if work == AsyncWork::Product {
                Mask::MAX
            } else {
                1 << (thread % 32)
            },
            time: self.order.now(),
        });
        Some(count)
    }
}

/// For the mbarrier with a `number`.
impl BlockChecks {
    pub fn set_up_mbarrier(&mut self, number: u32, thread: u32) {
        self.channels.mbarrier(number).set_up = self.order.epoch(0, thread);
    }

    pub fn knows_of_mbarrier(&mut self, number: u32, thread: u32) -> bool {
        (self.order).precedes(self.channels.mbarrier(number).set_up, thread)
    }

    pub fn release_to_mbarrier(&mut self, number: u32, warp: u32, mask: Mask) {
        (self.order).pass_on(warp, mask, &mut self.channels.mbarrier(number).arrived);
    }

    /// The `cp.async`s that `thread` has started will have ended when this `phase` has.
    pub fn relay_copies(&mut self, thread: u32, phase: Ticket) {
        let channel = self.channels.of(AsyncWork::Copy, thread);
        channel.relays.push((channel.started, phase));
    }

    pub fn end_phase(&mut self, number: u32) {
        let channel = self.channels.mbarrier(number);
        channel.released = channel.arrived.clone();
    }

    /// Some lanes have seen that so many `phases` have ended.
    pub fn see_phases(
        &mut self,
        number: u32,
        phases: u32,
        (warp, mask): (u32, Mask),
        acquires: bool,
    ) {
        let channel = self.channels.mbarrier(number);
        channel.see(Wait {
            count: phases,
            warp,
            mask,
            time: self.order.now(),
        });
        if acquires {
            self.order.take_in(warp, mask, &channel.released);
        }
    }
}

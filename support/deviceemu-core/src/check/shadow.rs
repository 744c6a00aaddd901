//! Shadow memory: the earlier accesses to each piece of a buffer, to compare every new one with.

use super::epoch::Epoch;
use super::happens_before::HappensBefore;
use super::history::{History, Room};
use crate::access::{AccessKind, Class, Request};
use crate::decode::Conflict;
use crate::lanes::{lanes, Mask, LANES};
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

/// Its pieces are as large as the smallest access that it has seen.
struct Page {
    bytes: usize,
    piece_shift: u32,
    /// One for each class that it has seen.
    histories: Vec<History>,
}

pub struct Shadow {
    len: usize,
    page_shift: u32,
    pages: Box<[OnceLock<Box<Mutex<Page>>>]>,
    /// Only one block can reach it.
    is_private: bool,
    room: Room,
}

/// For each lane, a hash of what it stores.
pub type Digests = [u32; LANES];

/// Hears of a thread and its offset, and of an earlier access that it may race with.
pub type Suspect<'a> = dyn FnMut(u32, usize, Epoch, Class) + 'a;

impl Shadow {
    /// For global memory, in pages that workers lock one at a time.
    pub fn paged(len: usize) -> Self {
        Self::new(len, 12, false)
    }

    /// For shared memory, which only one worker sees.
    pub fn whole(len: usize) -> Self {
        Self::new(len, len.next_power_of_two().ilog2(), true)
    }

    fn new(len: usize, page_shift: u32, is_private: bool) -> Self {
        Self {
            len,
            page_shift,
            pages: (0..len.div_ceil(1 << page_shift))
                .map(|_| OnceLock::new())
                .collect(),
            is_private,
            room: Room::default(),
        }
    }

    pub fn clear(&mut self) {
        for page in self.pages.iter_mut().filter_map(OnceLock::get_mut) {
            let page = page.get_mut().unwrap_or_else(PoisonError::into_inner);
            page.histories.iter_mut().for_each(History::clear);
        }
    }

    /// Visits the accesses that it remembers to a `range` of bytes, each with an offset.
    pub fn visit(&self, range: Range<usize>, visit: &mut dyn FnMut(usize, Epoch, Class)) {
        for number in range.start >> self.page_shift..range.end.div_ceil(1 << self.page_shift) {
            let Some(page) = self.pages[number].get() else {
                continue;
            };
            let page = &mut *page.lock().unwrap_or_else(PoisonError::into_inner);
            let (start, shift) = (number << self.page_shift, page.piece_shift);
            let (from, to) = (
                range.start.saturating_sub(start),
                page.bytes.min(range.end - start),
            );
            for history in &mut page.histories {
                let class = history.class;
                for piece in from >> shift..to.div_ceil(1 << shift) {
                    let offset = start + from.max(piece << shift);
                    history.visit(piece, false, |epoch| visit(offset, epoch, class));
                }
            }
        }
    }

    /// An access to a `range` within one page that one of this `class` by `thread` would race with.
    pub fn unordered(
        &self,
        range: Range<usize>,
        class: Class,
        thread: u32,
        order: &HappensBefore,
    ) -> Option<(Epoch, Class)> {
        let (page, start) = (
            self.pages[range.start >> self.page_shift].get()?,
            range.start & ((1 << self.page_shift) - 1),
        );
        let page = &mut *page.lock().unwrap_or_else(PoisonError::into_inner);
        let (shift, mut found) = (page.piece_shift, None);
        for history in &mut page.histories {
            let other = history.class;
            if other.conflicts_with(class) && !order.precedes_all(history.newest) {
                for piece in start >> shift..(start + range.len()).div_ceil(1 << shift) {
                    history.visit(piece, class.writes(), |old| {
                        if !order.precedes(old, thread) {
                            found = Some((old, other));
                        }
                    });
                }
            }
        }
        found
    }

    /// Forgets every access, for memory that has been freed.
    pub fn forget(&self) {
        for page in self.pages.iter().filter_map(OnceLock::get) {
            page.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .histories = Vec::new();
        }
    }

    /// Records aligned accesses at some `time`, given as a thread and an offset each. `suspect` hears of every
    /// earlier one that conflicts and does not happen before.
    ///
    /// For writes, `values` has a digest of each lane's. Threads may all write the same value, as
    /// when any of them can raise a flag: the outcome is then the same in every order.
    pub fn record(
        &self,
        (request, time): (Request, u32),
        accesses: impl Iterator<Item = (u32, usize)>,
        values: &Digests,
        order: &HappensBefore,
        suspect: &mut Suspect,
    ) {
        let Request {
            class, site, size, ..
        } = request;
        let epoch = |thread| Epoch::new(order.block, time, site, thread);
        let mut accesses = accesses.peekable();
        while let Some(&(_, first)) = accesses.peek() {
            let number = first >> self.page_shift;
            let start = number << self.page_shift;
            let bytes = (self.len - start).min(1 << self.page_shift);
            let page = &mut *self.pages[number]
                .get_or_init(|| Box::new(Mutex::new(Page::new(bytes, size))))
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            page.split_to(size.ilog2(), &self.room);
            let (own, shift) = (page.history_of(class), page.piece_shift);
            let rivals = page.rivals_of(class, order);
            let history = &mut page.histories[own];
            if self.is_private && order.precedes_all(history.newest) {
                history.clear_lists();
            }
            history.touch(epoch(0));

            let stores = class.kind() == AccessKind::Store;
            let in_page = |&(_, offset): &(u32, usize)| offset.wrapping_sub(start) < bytes;
            if rivals == 0 && !stores && size == 1 << shift {
                // The commonest case: there is nothing to compare with, and one piece each.
                let may_skip = self.is_private && !order.has_clocks();
                while let Some((thread, offset)) = accesses.next_if(in_page) {
                    let piece = (offset - start) >> shift;
                    if !(may_skip && history.is_saturated(piece, site, order)) {
                        history.add(piece, epoch(thread), order, &self.room);
                    }
                }
            }
            while let Some((thread, offset)) = accesses.next_if(in_page) {
                let new = epoch(thread);
                let mut compare = |old: Epoch, other: Class| {
                    if is_unordered((old, other), (new, class), order) {
                        suspect(thread, offset, old, other);
                    }
                };
                for piece in (offset - start) >> shift..(offset - start + size) >> shift {
                    for rival in lanes(rivals) {
                        let rival = &mut page.histories[rival];
                        let other = rival.class;
                        rival.visit(piece, class == Class::Write, |old| compare(old, other));
                    }
                    let history = &mut page.histories[own];
                    if stores && history.changes(piece, values[thread as usize % LANES]) {
                        history.visit(piece, true, |old| compare(old, class));
                        history.replace(piece, new);
                    } else {
                        history.add(piece, new, order, &self.room);
                    }
                }
            }
        }
    }
}

/// Whether two accesses, of classes that can conflict, do so and are in no order.
#[inline(always)]
fn is_unordered(old: (Epoch, Class), new: (Epoch, Class), order: &HappensBefore) -> bool {
    if new.1 == Class::CachedRead {
        return old.0.time != 0;
    }
    !order.precedes(old.0, new.0.thread())
        && (old.0.block != new.0.block || old.1.conflict(new.1) == Conflict::Always)
}

impl Page {
    fn new(bytes: usize, piece_bytes: usize) -> Self {
        Self {
            bytes,
            piece_shift: piece_bytes.ilog2(),
            histories: Vec::with_capacity(1),
        }
    }

    fn history_of(&mut self, class: Class) -> usize {
        let known = self.histories.iter().position(|known| known.class == class);
        known.unwrap_or_else(|| {
            let pieces = self.bytes.div_ceil(1 << self.piece_shift);
            self.histories.push(History::new(class, pieces));
            self.histories.len() - 1
        })
    }

    /// One bit for each history that may hold a race with a new access. Stores are compared with
    /// their own class apart, by value.
    fn rivals_of(&self, class: Class, order: &HappensBefore) -> Mask {
        let is_rival = |history: &History| match history.class.conflict(class) {
            Conflict::Never => false,
            Conflict::Always if class == Class::CachedRead => history.newest.time != 0,
            Conflict::Always if history.class == class => false,
            Conflict::BetweenBlocks if history.newest.block == order.block => {
                history.newest.time == u32::MAX
            }
            _ => !order.precedes_all(history.newest),
        };
        (self.histories.iter().enumerate()).fold(0, |all, (i, history)| {
            all | Mask::from(is_rival(history)) << i
        })
    }

    fn split_to(&mut self, piece_shift: u32, room: &Room) {
        if piece_shift < self.piece_shift {
            let pieces = self.bytes.div_ceil(1 << piece_shift);
            for history in &mut self.histories {
                history.split(self.piece_shift - piece_shift, pieces, room);
            }
            self.piece_shift = piece_shift;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode::Scope;
    use proptest::prelude::*;

    #[derive(Clone, Copy, Debug)]
    struct Event {
        block: usize,
        thread: u32,
        class: Class,
        size: usize,
        offset: usize,
        barrier_first: bool,
    }

    fn event() -> impl Strategy<Value = Event> {
        let class = prop_oneof![1 => Just(Class::Write), 4 => Just(Class::Read), 1 => Just(Class::Update(Scope::Device)), 2 => Just(Class::Poll(Scope::Device))];
        let block = prop_oneof![9 => Just(0usize), 1 => Just(1usize)];
        (
            block,
            prop::sample::select(vec![0, 1, 2, 32, 33]),
            class,
            0..4u32,
            0..16usize,
            any::<bool>(),
        )
            .prop_map(
                |(block, thread, class, size, offset, barrier_first)| Event {
                    block,
                    thread,
                    class,
                    size: 1 << size,
                    offset: offset >> size << size,
                    barrier_first,
                },
            )
    }

    proptest! {
        #![proptest_config(crate::seeded(20_000))]

        /// The first race is seen at the very access where comparing every pair sees it.
        #[test]
        fn agrees_with_comparing_every_pair(events in prop::collection::vec(event(), 1..12)) {
            let (shadow, mut orders) = (Shadow::paged(16), [0, 1].map(|block| {
                let mut order = HappensBefore::default();
                order.start(block);
                order
            }));
            let (mut barriers, mut past) = ([0; 2], Vec::<(Event, u32)>::new());
            for new in events {
                if new.barrier_first {
                    orders[new.block].block_barrier();
                    barriers[new.block] += 1;
                }
                let races = past.iter().any(|&(old, barrier)| {
                    let overlap = old.offset < new.offset + new.size && new.offset < old.offset + old.size;
                    let ordered = old.block == new.block && (old.thread == new.thread || barrier < barriers[new.block]);
                    overlap && !ordered && old.class.conflicts_with(new.class)
                });
                let mut found = false;
                let access = [(new.thread, new.offset)].into_iter();
                let (request, digests) = (Request::new(0, new.size, new.class), [past.len() as u32; LANES]);
                shadow.record((request, orders[new.block].now()), access, &digests, &orders[new.block], &mut |_, _, _, _| found = true);
                prop_assert_eq!(found, races);
                if races {
                    break;
                }
                past.push((new, barriers[new.block]));
            }
        }
    }
}

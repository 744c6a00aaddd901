//! Asynchronous work on shared memory, while it is *in flight*.
//!
//! `exec` does such work at once, but a card may do it at any time until a wait sees it end. So it
//! leaves a mark on each piece of memory that it uses, which every later access is compared with.
//! As it starts, it is itself compared with the ordinary accesses in shadow memory.

use super::channels::{Channels, KnownBy, Ticket};
use super::epoch::Epoch;
use super::happens_before::HappensBefore;
use super::state::{BlockChecks, Checker, SharedChecks};
use crate::access::{AccessKind, Class, Extent, Group, Target, WarpAccess};
use crate::decode::{AsyncWork, Site};
use crate::finding::{Access, AsyncCause, AsyncMistake, Kind};
use crate::lanes::{lanes, thread_number, Mask, LANES};

/// No piece of work, and no access, crosses a boundary of so many bytes.
const CELL: usize = 16;

/// One instruction's work.
#[derive(Clone, Copy)]
pub struct Flight {
    pub site: Site,
    pub thread: u32,
    pub ticket: Ticket,
}

#[derive(Clone, Default)]
struct Cell {
    /// Each with a bit for each byte that it uses.
    marks: Vec<(Flight, u16)>,
    /// The last ordinary store, unless a copy has come since.
    stored: Epoch,
}

/// The marks on one shared array. It is empty in a kernel that has no asynchronous work.
#[derive(Default)]
pub struct Flights(Vec<Cell>);

fn bytes_in_cell(offset: usize, size: usize) -> u16 {
    (((1u32 << size.min(CELL)) - 1) << (offset % CELL)) as u16
}

fn kind_of(work: AsyncWork) -> AccessKind {
    match work.writes() {
        true => AccessKind::Store,
        false => AccessKind::Load,
    }
}

impl Flights {
    pub fn new(bytes: usize) -> Self {
        Self(vec![Cell::default(); bytes.div_ceil(CELL)])
    }

    pub fn clear(&mut self) {
        for cell in &mut self.0 {
            cell.marks.clear();
            cell.stored = Epoch::default();
        }
    }

    /// Work that `thread` does not know to have ended, among that which `is_rival`. Marks that can
    /// no longer matter are dropped: all know of them, or else this access `overwrites` them.
    #[inline]
    fn rival(
        &mut self,
        (offset, size, thread): (usize, usize, u32),
        is_rival: fn(AsyncWork) -> bool,
        overwrites: bool,
        (channels, order): (&Channels, &HappensBefore),
    ) -> Option<(Flight, AsyncCause)> {
        let (bytes, mut found) = (bytes_in_cell(offset, size), None);
        self.0[offset / CELL].marks.retain(|&(flight, used)| {
            if used & bytes == 0 || !is_rival(flight.ticket.work) {
                return true;
            }
            match channels.known(flight.ticket, thread, order) {
                KnownBy::All => false,
                KnownBy::Thread => !overwrites || used & !bytes != 0,
                known => {
                    found = Some((flight, channels.cause(flight.ticket, thread, known)));
                    true
                }
            }
        });
        found
    }
}

impl BlockChecks {
    /// Whether no work is in flight where some lanes read `size` bytes each, at `start` plus their offsets.
    #[cold]
    pub fn is_landed(
        &mut self,
        compartment: usize,
        (warp, mask): (u32, Mask),
        (start, offsets): (u32, &[u32; LANES]),
        size: u32,
    ) -> bool {
        let Some(SharedChecks { flights, .. }) = &mut self.shared[compartment] else {
            return true;
        };
        lanes(mask).all(|lane| {
            let offset = (start + offsets[lane]) as usize;
            let read = (offset, size as usize, thread_number(warp, lane));
            flights.0[offset / CELL].marks.is_empty()
                || (flights.rival(
                    read,
                    AsyncWork::writes,
                    false,
                    (&self.channels, &self.order),
                ))
                .is_none()
        })
    }

    /// Whether the kernel has any asynchronous work.
    #[inline(always)]
    pub fn has_flights(&self) -> bool {
        self.order.uses.asynchronous
    }

    /// `fence.proxy.async`, which lets bulk copies and products see earlier stores.
    pub fn proxy_fence(&mut self, warp: u32, mask: Mask) {
        let (now, fences) = (
            self.order.tick(),
            &mut self.warps[warp as usize].proxy_fences,
        );
        lanes(mask).for_each(|lane| fences[lane] = now);
        self.fenced_barrier = self.order.last_barrier();
    }

    /// Whether a store has been fenced: by its own thread, by any after a barrier, or by this `warp`.
    fn is_fenced(&self, store: Epoch, warp: u32) -> bool {
        let own =
            self.warps[store.thread() as usize / 32].proxy_fences[store.thread() as usize % 32];
        store.time == 0
            || store.time < own.max(self.fenced_barrier)
            || (self.warps[warp as usize].proxy_fences.iter()).any(|&time| store.time < time)
    }
}

impl Checker<'_> {
    /// Compares an ordinary access to shared memory with the work that is in flight there.
    #[inline(never)]
    pub(super) fn check_flights(
        &mut self,
        block: &mut BlockChecks,
        access: &WarpAccess,
        group: Group,
    ) {
        let (request, Target::Shared(compartment)) = (access.request, group.extent.target) else {
            return;
        };
        let writes = request.class.writes();
        for lane in lanes(group.mask) {
            let (offset, thread) = (
                access.offsets[lane] as usize,
                thread_number(access.warp, lane),
            );
            let Some(shared) = &mut block.shared[compartment] else {
                return;
            };
            let epoch = block.order.epoch(request.site, thread);
            if writes {
                shared.flights.0[offset / CELL].stored = epoch;
            }
            let is_rival = if writes { |_| true } else { AsyncWork::writes };
            let knowledge = (&block.channels, &block.order);
            let rival =
                (shared.flights).rival((offset, request.size, thread), is_rival, writes, knowledge);
            if let Some((flight, cause)) = rival {
                let earlier = (
                    block.order.epoch(flight.site, flight.thread),
                    kind_of(flight.ticket.work),
                );
                let pair = [(epoch, request.class.kind()), earlier];
                self.report_flight(block, pair, (group.extent, offset), cause);
            }
        }
    }

    /// Work starts on `size` bytes of shared memory. A copy that `changes` nothing does not race
    /// with another copy, just as two stores of one value do not.
    pub fn start_flight(
        &mut self,
        block: &mut BlockChecks,
        flight: Flight,
        (extent, offset): (Extent, usize),
        size: usize,
        changes: bool,
    ) {
        let (Flight { thread, ticket, .. }, order) = (flight, &block.order);
        let Target::Shared(compartment) = extent.target else {
            return;
        };
        let Some(shared) = &mut block.shared[compartment] else {
            return;
        };
        let (work, range) = (ticket.work, offset..offset + size);
        let is_rival: fn(AsyncWork) -> bool = match (work.writes(), changes) {
            (true, true) => |_| true,
            (true, false) => |other| !other.writes(),
            (false, _) => AsyncWork::writes,
        };
        let knowledge = (&block.channels, order);
        let rival =
            (shared.flights).rival((offset, size, thread), is_rival, work.writes(), knowledge);
        let rival = rival.map(|(other, cause)| {
            (
                order.epoch(other.site, other.thread),
                kind_of(other.ticket.work),
                cause,
            )
        });
        let class = if work.writes() {
            Class::Write
        } else {
            Class::Read
        };
        let is_first_fill = work.writes() && shared.written.bits(offset, size) == 0;
        if work.writes() {
            (shared.deferred).make_way_for(offset as u32..range.end as u32, &shared.shadow, order);
            shared.written.mark(range.clone());
        }
        let unordered = shared.shadow.unordered(range, class, thread, order);
        let unordered =
            unordered.map(|(epoch, class)| (epoch, class.kind(), AsyncCause::StartedEarly(work)));

        let (cell, bytes) = (
            &mut shared.flights.0[offset / CELL],
            bytes_in_cell(offset, size),
        );
        let is_alike = |(other, used): &&mut (Flight, u16)| {
            (other.ticket.work, other.ticket.owner, *used) == (work, ticket.owner, bytes)
        };
        match cell.marks.iter_mut().find(is_alike) {
            Some((other, _)) if other.ticket.number > ticket.number => {}
            Some((other, _)) => *other = flight,
            None => cell.marks.push((flight, bytes)),
        }
        if work.writes() {
            cell.stored = Epoch::default();
        }
        let stored = cell.stored;
        let unfenced = (!block.is_fenced(stored, thread / 32)).then_some((
            stored,
            AccessKind::Store,
            AsyncCause::NoProxyFence(work),
        ));
        if let Some((earlier, kind, cause)) = rival.or(unordered).or(unfenced) {
            let cause = match is_first_fill && kind == AccessKind::Load {
                true => AsyncCause::ReadFirst(work),
                false => cause,
            };
            let pair = [
                (block.order.epoch(flight.site, thread), kind_of(work)),
                (earlier, kind),
            ];
            self.report_flight(block, pair, (extent, offset), cause);
        }
    }

    /// `pair` is the later access, and the earlier.
    #[cold]
    fn report_flight(
        &mut self,
        block: &BlockChecks,
        pair: [(Epoch, AccessKind); 2],
        (extent, offset): (Extent, usize),
        cause: AsyncCause,
    ) {
        let launch = self.launch;
        let mut sites = pair.map(|(epoch, _)| epoch.site());
        sites.sort_unstable();
        self.findings.add(Kind::Race, sites, block.index, 1, || {
            let [access, earlier] = pair.map(|(epoch, kind)| Access {
                at: launch.thread_at(epoch.site(), block.index, epoch.thread()),
                kind,
            });
            let location = launch.location(extent, offset as i64);
            AsyncMistake::Race {
                access,
                earlier,
                location,
                cause,
            }
            .into()
        });
    }
}

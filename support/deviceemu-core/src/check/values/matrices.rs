//! Bad values that tensor cores multiply or copies move, and sums that are not ready yet.

use super::registers::Taints;
use super::taint::{Taint, Warp};
use crate::access::{Class, Extent, Group, Request, WarpAccess};
use crate::arith::Product;
use crate::check::state::{BlockChecks, Checker};
use crate::check::Flight;
use crate::decode::{Demand, Fragment, Site};
use crate::finding::{AsyncMistake, Kind};
use crate::lanes::{lanes, thread_number, Mask, LANES};
use crate::registers::Slot;
use std::borrow::Cow;

/// The bad elements of a matrix, each with its place, row after row.
pub type BadElements = Vec<(usize, Taint)>;

impl Taints {
    pub fn bad_elements(&self, fragment: &Fragment) -> BadElements {
        let mut bad = Vec::new();
        for (slot, shift, width, places) in fragment.elements() {
            for lane in lanes(self.lanes(slot)) {
                let taint = self
                    .get(slot, lane)
                    .filter(|it| (it.bits >> shift) << (64 - width) != 0);
                bad.extend(taint.map(|taint| (places[lane].into(), taint.into_owned())));
            }
        }
        bad
    }

    /// A bad element of A spoils its row of the `result`, one of B its column, and one of C itself.
    pub fn multiply(
        &mut self,
        product: &Product,
        bad: &[BadElements; 3],
        result: &Fragment,
        warp: Warp,
    ) {
        result
            .slots
            .iter()
            .for_each(|&slot| self.clear(slot, Mask::MAX));
        if bad.iter().all(Vec::is_empty) {
            return;
        }
        let Product { m, n, k, .. } = *product;
        let [mut rows, mut columns, mut cells] = [m, n, m * n].map(|len| vec![None; len]);
        bad[0]
            .iter()
            .for_each(|(place, taint)| rows[place / k] = Some(taint));
        bad[1]
            .iter()
            .for_each(|(place, taint)| columns[place % n] = Some(taint));
        bad[2]
            .iter()
            .for_each(|(place, taint)| cells[*place] = Some(taint));
        for (slot, shift, width, places) in result.elements() {
            for (lane, place) in places.iter().map(|&place| usize::from(place)).enumerate() {
                if let Some(taint) = cells[place].or(rows[place / n]).or(columns[place % n]) {
                    let before = self.get(slot, lane).map_or(0, |other| other.bits);
                    let bits = before | u64::MAX >> (64 - width) << shift;
                    self.set(slot, lane, taint.computed(bits, warp, lane));
                }
            }
        }
    }

    /// Each half of each lane's `result` comes from the lane and the bit of `source` that `from` gives.
    pub fn rearrange(
        &mut self,
        result: Slot,
        source: Slot,
        from: fn(usize, usize) -> (usize, u32),
    ) {
        if self.lanes(source) == 0 {
            return self.clear(result, Mask::MAX);
        }
        let given =
            Vec::from_iter((0..LANES).map(|lane| self.get(source, lane).map(Cow::into_owned)));
        for lane in 0..LANES {
            let (mut bits, mut blamed) = (0, None);
            for half in 0..2 {
                let (other, shift) = from(lane, half);
                if let Some(taint) = given[other]
                    .as_ref()
                    .filter(|it| (it.bits >> shift) as u16 != 0)
                {
                    bits |= (taint.bits >> shift & 0xFFFF) << (16 * half);
                    blamed = Some(taint);
                }
            }
            self.put(result, lane, blamed.map(|taint| taint.with_bits(bits)));
        }
    }
}

/// The registers of a call that a `wgmma` may still be writing. The compiler copies such registers
/// freely, so a copy of one is one too.
#[derive(Default)]
pub struct Unready {
    /// By [`Slot::number`].
    products: Vec<Option<Flight>>,
}

impl Unready {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.products.is_empty()
    }

    pub fn get(&self, slot: Slot) -> Option<Flight> {
        *self.products.get(slot.number())?
    }

    pub fn set(&mut self, slot: Slot, product: Option<Flight>) {
        self.products
            .resize(self.products.len().max(slot.number() + 1), None);
        self.products[slot.number()] = product;
    }

    /// The first `count` of the warp's products have ended.
    pub fn land(&mut self, count: u32) {
        for product in &mut self.products {
            product.take_if(|product| product.ticket.number < count);
        }
        if self.products.iter().all(Option::is_none) {
            self.products.clear();
        }
    }
}

/// A byte of some memory.
type At<'a> = (Extent<'a>, usize);

/// Calls `then` with one thread's access, as a warp's.
fn as_access(
    thread: u32,
    request: Request,
    (extent, offset): At,
    then: &mut dyn FnMut(&WarpAccess),
) {
    let mask = 1 << (thread % 32);
    then(&WarpAccess {
        warp: thread / 32,
        request,
        groups: &[Group { extent, mask }],
        offsets: &[offset as u64; LANES],
    })
}

impl Checker<'_> {
    pub fn report_unready(&mut self, warp: Warp, lane: usize, product: Flight) {
        let at = |site, thread| self.launch.thread_at(site, warp.block, thread);
        let describe = || {
            AsyncMistake::EarlyResult {
                at: at(warp.site, thread_number(warp.index, lane)),
                product: at(product.site, product.thread),
            }
            .into()
        };
        (self.findings).add(
            Kind::Race,
            [product.site, warp.site],
            warp.block,
            1,
            describe,
        );
    }

    /// What is bad about a value of up to 8 bytes that `thread` reads.
    pub fn taint_at(
        &mut self,
        block: &BlockChecks,
        (site, thread): (Site, u32),
        at: At,
        size: usize,
    ) -> Option<Taint> {
        as_access(
            thread,
            Request::new(site, size, Class::Read),
            at,
            &mut |access| self.check_written(block, access, 0, size, Demand::Copied),
        );
        self.values.incoming.pop().map(|incoming| incoming.taint)
    }

    /// A copy has moved some `bytes`, at most 16, as its first ones. Its end in global memory counts
    /// as an ordinary access by the thread that started it.
    pub fn copied(
        &mut self,
        block: &mut BlockChecks,
        flight: Flight,
        [from, to]: [At; 2],
        bytes: &[u8],
    ) {
        let (Flight { site, thread, .. }, loads) = (flight, flight.ticket.work.writes());
        let unit = 1 << bytes.len().trailing_zeros();
        for (index, piece) in bytes.chunks(unit).enumerate() {
            let (extent, offset) = if loads { from } else { to };
            let request = Request::new(site, unit, if loads { Class::Read } else { Class::Write });
            let digest = |sum: u32, &byte| sum.wrapping_mul(0x0100_0193) ^ u32::from(byte);
            as_access(
                thread,
                request,
                (extent, offset + index * unit),
                &mut |access| match loads {
                    true => self.load(block, access, &[(None, Demand::Unused)]),
                    false => self.store(block, access, &[piece.iter().fold(0, digest); LANES]),
                },
            );
        }
        if block.is_written(from, bytes.len()) {
            return;
        }
        let warp = Warp {
            site,
            block: block.index,
            index: thread / 32,
        };
        for start in (0..bytes.len()).step_by(unit.min(4)) {
            if let Some(taint) =
                self.taint_at(block, (site, thread), (from.0, from.1 + start), unit.min(4))
            {
                self.store_taint(
                    block,
                    (warp, thread as usize % LANES),
                    (to.0, to.1 + start),
                    &taint,
                );
            }
        }
    }
}

impl BlockChecks {
    /// Whether up to 16 bytes of global or shared memory all hold values.
    pub fn is_written(&self, (extent, offset): At, size: usize) -> bool {
        (self.partly_written(0, extent.target))
            .is_none_or(|it| it.bits(offset, size) == (1 << size) - 1)
    }
}

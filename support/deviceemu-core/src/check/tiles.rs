//! Reads of shared memory whose checking is put off, and usually never done.
//!
//! A tiled kernel fills an array, waits, reads it many times, and waits again. Those reads can race
//! only with a write between the same two barriers. So while nothing has written their part of the
//! array they are merely listed, and the next barrier throws the list away. If another access comes
//! near them first, they are put into shadow memory before it is.

use super::epoch::Epoch;
use super::happens_before::HappensBefore;
use super::shadow::Shadow;
use crate::access::{Class, Request, WarpAccess};
use crate::decode::Site;
use crate::lanes::{lanes, thread_number, Mask, LANES};
use crate::memory::Written;
use std::ops::Range;

/// So many reads take half a megabyte.
const LONGEST_LIST: usize = 4096;

/// One warp's plain read.
pub struct TileRead {
    pub site: Site,
    pub warp: u32,
    pub mask: Mask,
    pub size: u32,
    /// Each lane's offset in the array is the sum of these two.
    pub start: u32,
    pub offsets: [u32; LANES],
}

/// What has been done to one shared array since the last barrier of the whole block.
#[derive(Default)]
pub struct Deferred {
    /// Each with its time.
    reads: Vec<(u32, TileRead)>,
    /// The least ranges of bytes that hold all of those, and all writes.
    read: Range<u32>,
    written: Range<u32>,
}

#[inline(always)]
fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one.start < other.end && other.start < one.end
}

#[inline(always)]
fn widen(range: &mut Range<u32>, more: Range<u32>) {
    *range = match range.end {
        0 => more,
        _ => range.start.min(more.start)..range.end.max(more.end),
    };
}

impl Deferred {
    pub fn clear(&mut self) {
        self.reads.clear();
        (self.read, self.written) = (0..0, 0..0);
    }

    /// Takes on a read of these `bytes` of the array, unless it must be checked at once.
    #[inline(always)]
    pub fn add(
        &mut self,
        read: TileRead,
        bytes: Range<u32>,
        (written, shadow): (&Written, &Shadow),
        order: &HappensBefore,
    ) -> Option<()> {
        // Where threads learn from each other, a read must be judged by what was known at the time.
        if order.has_clocks() || overlap(&self.written, &bytes) {
            return None;
        }
        if !written.is_complete() {
            let (size, mut bits) = (read.size as usize, u64::MAX);
            for offset in read.offsets {
                bits &= written.bits((read.start + offset) as usize, size);
            }
            (bits == (1 << size) - 1).then_some(())?;
        }
        if self.reads.len() == LONGEST_LIST {
            self.catch_up(shadow, order);
        }
        widen(&mut self.read, bytes);
        self.reads.push((order.now(), read));
        Some(())
    }

    /// Some lanes are about to access the array, and be checked at once.
    #[inline]
    pub fn make_way(
        &mut self,
        access: &WarpAccess,
        mask: Mask,
        shadow: &Shadow,
        order: &HappensBefore,
    ) {
        let Request { class, size, .. } = access.request;
        // Atomics are scattered, and it would slow a histogram to work out over what.
        let bytes = if class.is_plain() {
            let offsets = lanes(mask).map(|lane| access.offsets[lane] as u32);
            let (lowest, highest) = offsets.fold((u32::MAX, 0), |(lowest, highest), offset| {
                (offset.min(lowest), offset.max(highest))
            });
            lowest..highest + size as u32
        } else {
            0..u32::MAX
        };
        self.make_way_for(bytes.clone(), shadow, order);
        if class.writes() {
            widen(&mut self.written, bytes);
        }
    }

    /// Puts the reads into shadow memory, if they may be of these `bytes`.
    #[inline]
    pub fn make_way_for(&mut self, bytes: Range<u32>, shadow: &Shadow, order: &HappensBefore) {
        if overlap(&self.read, &bytes) {
            self.catch_up(shadow, order);
        }
    }

    fn catch_up(&mut self, shadow: &Shadow, order: &HappensBefore) {
        self.read = 0..0;
        for (time, read) in self.reads.drain(..) {
            let request = Request::new(read.site, read.size as usize, Class::Read);
            let accesses = lanes(read.mask).map(|lane| {
                (
                    thread_number(read.warp, lane),
                    (read.start + read.offsets[lane]) as usize,
                )
            });
            // No write since the barrier has come near them, so they are in no race yet.
            let no_race = &mut |_, _, _: Epoch, _| {};
            shadow.record((request, time), accesses, &[0; LANES], order, no_race);
        }
    }
}

//! Each load, store, atomic and fence, as `exec` tells of it, on its way to the checks.

use super::flags::{BlockReleases, Flag, FlagAccess, Write};
use super::happens_before::HappensBefore;
use super::shadow::Digests;
use super::state::{BlockChecks, Checker};
use super::tiles::TileRead;
use crate::access::{Group, Request, Target, WarpAccess};
use crate::decode::{Demand, Fence};
use crate::lanes::{lanes, thread_number, Mask, LANES};
use crate::memory::GRID_WORKSPACE;
use crate::ptx::Type;
use crate::registers::{Registers, Slot};
use std::ops::Range;

const NO_DIGESTS: &Digests = &[0; LANES];

#[inline(always)]
pub fn digests(registers: &Registers, sources: &[Slot], ty: Type) -> Digests {
    let mut digests = [0u32; LANES];
    for &source in sources {
        for (digest, value) in digests
            .iter_mut()
            .zip(registers.read(source).map(|value| ty.extend(value)))
        {
            *digest = (digest.wrapping_mul(0x9E37_79B1) ^ (value >> 32) as u32)
                .wrapping_mul(0x85EB_CA6B)
                .wrapping_add(value as u32);
        }
    }
    digests
}

impl BlockChecks {
    /// Takes on a read of these `bytes` of a shared array, unless it must be checked at once.
    #[inline(always)]
    pub fn defer_read(
        &mut self,
        compartment: usize,
        read: TileRead,
        bytes: Range<u32>,
    ) -> Option<()> {
        let shared = self.shared[compartment].as_mut()?;
        (shared.deferred).add(read, bytes, (&shared.written, &shared.shadow), &self.order)
    }

    pub fn fence(&mut self, warp: u32, mask: Mask, fence: Fence) {
        self.order.fence(warp, mask, fence);
    }
}

/// The lanes of a volatile or atomic access that use the value they find, and those that write.
#[derive(Clone, Copy)]
struct FlagUse {
    reading: Mask,
    writing: Mask,
    write: Write,
}

impl Checker<'_> {
    /// A load of a vector of `elements`, or of just one.
    #[inline(always)]
    pub fn load(
        &mut self,
        block: &mut BlockChecks,
        access: &WarpAccess,
        elements: &[(Option<Slot>, Demand)],
    ) {
        if !self.is_plain_input(access) {
            self.check_load(block, access, elements);
        }
    }

    /// Most loads are of a buffer that is all written and that the kernel leaves alone. No check
    /// could find fault with those.
    #[inline(always)]
    fn is_plain_input(&self, access: &WarpAccess) -> bool {
        let [Group { extent, .. }] = access.groups else {
            return false;
        };
        let Target::Global { index, allocation } = extent.target else {
            return false;
        };
        access.request.class.is_plain()
            && !self.grid.keeps_footprints
            && self.allocations[index].shadow.is_none()
            && allocation.buffer.written.is_complete()
    }

    fn check_load(
        &mut self,
        block: &mut BlockChecks,
        access: &WarpAccess,
        elements: &[(Option<Slot>, Demand)],
    ) {
        let size = access.request.size / elements.len();
        let used = (0..elements.len()).filter(|&index| elements[index].1 != Demand::Unused);
        used.clone()
            .for_each(|index| self.check_written(block, access, index, size, elements[index].1));
        if (1..elements.len()).contains(&used.clone().count()) {
            // The compiler may have widened the load, so only the elements that are used count.
            let request = Request {
                size,
                ..access.request
            };
            for index in used {
                let offsets = &access
                    .offsets
                    .map(|offset| offset.wrapping_add((index * size) as u64));
                self.read(
                    block,
                    &WarpAccess {
                        request,
                        offsets,
                        ..*access
                    },
                );
            }
        } else {
            self.read(block, access);
        }
    }

    /// A read of all of the request's bytes.
    #[inline]
    pub fn read(&mut self, block: &mut BlockChecks, access: &WarpAccess) {
        let flag = FlagUse {
            reading: Mask::MAX,
            writing: 0,
            write: Write::Store,
        };
        self.check_access(block, access, NO_DIGESTS, flag);
    }

    pub fn store(&mut self, block: &mut BlockChecks, access: &WarpAccess, digests: &Digests) {
        let flag = FlagUse {
            reading: 0,
            writing: Mask::MAX,
            write: Write::Store,
        };
        self.check_access(block, access, digests, flag);
    }

    /// An atomic, in which the `changed` lanes changed their value, and the `reading` lanes use the
    /// old one. No thread can tell that the others have run, so they release nothing.
    #[inline]
    pub fn atomic(
        &mut self,
        block: &mut BlockChecks,
        access: &WarpAccess,
        changed: Mask,
        reading: Mask,
    ) {
        let flag = FlagUse {
            reading,
            writing: changed,
            write: Write::Update,
        };
        self.check_access(block, access, NO_DIGESTS, flag);
    }

    #[inline]
    fn check_access(
        &mut self,
        block: &mut BlockChecks,
        access: &WarpAccess,
        digests: &Digests,
        flag: FlagUse,
    ) {
        if access.request.class.is_plain() || !block.order.uses.flags {
            return self.record(block, access, digests);
        }
        if matches!(access.groups, [group] if group.extent.base == GRID_WORKSPACE) {
            let blocks = self.launch.shape.blocks();
            return self.grid_barrier.access(access, &mut block.order, blocks);
        }
        // An acquire comes after what it acquires, but a read is no excuse for its own race.
        block.order.tick();
        self.each_flag(block, access, flag, |flag, access, order, releases| {
            flag.synchronise(access, order, releases)
        });
        self.record(block, access, digests);
        self.each_flag(block, access, flag, |flag, access, order, _| {
            flag.note_reader(access, order)
        });
    }

    /// Visits each lane's word, unless nothing has written that as a flag.
    fn each_flag(
        &mut self,
        block: &mut BlockChecks,
        access: &WarpAccess,
        used: FlagUse,
        visit: impl Fn(&mut Flag, FlagAccess, &mut HappensBefore, &mut BlockReleases),
    ) {
        for group in access.groups {
            let flags = match group.extent.target {
                Target::Global { .. } => &mut self.flags,
                Target::Shared(_) => &mut block.flags,
                Target::Local { .. } => continue,
            };
            for lane in lanes(group.mask & (used.reading | used.writing)) {
                let access = FlagAccess {
                    thread: thread_number(access.warp, lane),
                    address: group.extent.base + access.offsets[lane],
                    request: access.request,
                    reads: used.reading >> lane & 1 == 1,
                    write: (used.writing >> lane & 1 == 1).then_some(used.write),
                };
                let flag = match access.write {
                    Some(_) => Some(flags.entry(access.address).or_default()),
                    None => flags.get_mut(&access.address),
                };
                if let Some(flag) = flag {
                    visit(flag, access, &mut block.order, &mut block.releases);
                }
                self.steps += 8;
            }
        }
    }

    /// Notes the accesses, and reports the races that they are in.
    #[inline]
    fn record(&mut self, block: &mut BlockChecks, access: &WarpAccess, digests: &Digests) {
        for &group in access.groups {
            if let Target::Shared(compartment) = group.extent.target {
                if let Some(shared) = &mut block.shared[compartment] {
                    (shared.deferred).make_way(access, group.mask, &shared.shadow, &block.order);
                    if block.has_flights() {
                        self.check_flights(block, access, group);
                    }
                }
            }
            self.note_touched(block, access, group);
            self.find_races(block, access, group, digests);
        }
    }

    /// Marks the bytes as written, and adds them to the launch's footprint.
    #[inline]
    fn note_touched(&mut self, block: &BlockChecks, access: &WarpAccess, group: Group) {
        let Request {
            site, size, class, ..
        } = access.request;
        let offsets = lanes(group.mask).map(|lane| access.offsets[lane] as usize);
        if let Some(written) = block
            .partly_written(access.warp, group.extent.target)
            .filter(|_| class.writes())
        {
            written.mark_each(offsets.clone(), size);
        }
        let Target::Global { index, allocation } = group.extent.target else {
            return;
        };
        let watched = &mut self.allocations[index];
        if self.grid.keeps_footprints {
            let touched = watched.touched.entry((site, class)).or_default();
            offsets.for_each(|offset| touched.add(offset..offset + size));
        }
        if class.writes() && watched.shadow.is_none() {
            watched.shadow = Some(self.grid.shadow_of(allocation));
        }
    }
}

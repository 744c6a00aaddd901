//! Loads, stores and atomics.

use super::step::Step;
use super::worker::{Stop, CACHED_SITES};
use crate::access::{Extent, Group, Offsets, Request, Target};
use crate::arith::Atomic;
use crate::check::digests;
use crate::decode::{Access, Action, Demand, Pointer};
use crate::finding::Purpose;
use crate::lanes::{first_lane, Mask, LANES};
use crate::memory::{in_window, GRID_BARRIER, LOCAL_WINDOW, PARAMETER_WINDOW, SHARED_WINDOW};
use crate::ptx::Space;
use crate::registers::{Slot, Width};
use std::sync::atomic::{fence, Ordering::Acquire};

impl Step<'_, '_> {
    pub fn access(&mut self, access: &Access, mask: Mask) -> Result<(), Stop> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") {
            // SAFETY: the CPU has just said that it has them.
            return unsafe { self.access_with_vectors(access, mask) };
        }
        self.access_inline(access, mask)
    }

    /// Only what is inlined here gets the vectors, so no loop over lanes may be in a closure that
    /// the compiler is free to keep apart.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1")]
    fn access_with_vectors(&mut self, access: &Access, mask: Mask) -> Result<(), Stop> {
        self.access_inline(access, mask)
    }

    /// Each lane's generic address.
    #[inline(always)]
    pub fn addresses(&mut self, access: &Access, mask: Mask) -> [u64; LANES] {
        let Access {
            space,
            base,
            offset,
            ..
        } = *access;
        self.generic(
            Pointer {
                space,
                base,
                offset,
            },
            mask,
        )
    }

    #[inline(always)]
    pub fn generic(&mut self, pointer: Pointer, mask: Mask) -> [u64; LANES] {
        let (registers, widened) = (self.registers(), &mut None);
        let bases = match pointer.base.width {
            Width::Wide => registers.get(pointer.base),
            _ => widened.insert(registers.read(pointer.base)),
        };
        let first = bases[first_lane(mask)];
        let (window, kept) = match pointer.space {
            Space::Shared => (SHARED_WINDOW, u32::MAX.into()),
            Space::Parameter if in_window(first, PARAMETER_WINDOW) || first == 0 => (0, u64::MAX),
            Space::Local | Space::Parameter => (LOCAL_WINDOW, u32::MAX.into()),
            _ => (0, u64::MAX),
        };
        let mut addresses = [0; LANES];
        for lane in 0..LANES {
            addresses[lane] = window | bases[lane].wrapping_add_signed(pointer.offset) & kept;
        }
        addresses
    }

    #[inline(always)]
    fn access_inline(&mut self, access: &Access, mask: Mask) -> Result<(), Stop> {
        let mut addresses = self.addresses(access, mask);
        let addresses = &mut addresses;
        match &access.action {
            Action::Load(elements) => self.load(access, elements, addresses, mask),
            Action::Store(sources) => self.store(access, sources, addresses, mask),
            Action::Update {
                atomic,
                operands,
                result,
                ..
            } => self.atomic(access, atomic, (*operands, *result), addresses, mask),
        }
    }

    /// `locate` turns `addresses` into offsets, here and in the next two.
    #[inline(always)]
    fn load(
        &mut self,
        access: &Access,
        elements: &[(Option<Slot>, Demand)],
        addresses: &mut [u64; LANES],
        mask: Mask,
    ) -> Result<(), Stop> {
        let (ty, size, first) = (
            access.ty,
            access.ty.bytes() as usize,
            addresses[first_lane(mask)],
        );
        let mut request = Request::of(access, elements.len());
        // The compiler may widen a load past the end of an array, if it uses nothing from there.
        let last_used = elements
            .iter()
            .rposition(|(_, demand)| *demand != Demand::Unused);
        request.needed = last_used.map_or(request.size, |last| (last + 1) * size);
        self.locate(request, addresses, mask)?;
        self.look_ahead(request, addresses);
        for (index, &(result, _)) in elements.iter().enumerate() {
            let Some(slot) = result else { continue };
            if !self.load_whole(slot, ty, index, addresses) {
                let values = self.load_element(request, ty, index, addresses);
                self.registers().write(slot, mask, &values);
            }
        }
        self.tell_checker(request, addresses, |checker, block, access| {
            checker.load(block, access, elements)
        });
        if !access.class.is_plain() {
            // Other cores run other blocks, and this may be an acquire.
            fence(Acquire);
            self.warp.polled = true;
            self.warp.note_poll(access.site, first);
        }
        Ok(())
    }

    #[inline(always)]
    fn store(
        &mut self,
        access: &Access,
        sources: &[Slot],
        addresses: &mut [u64; LANES],
        mask: Mask,
    ) -> Result<(), Stop> {
        let (ty, request) = (access.ty, Request::of(access, sources.len()));
        self.locate(request, addresses, mask)?;
        self.store_elements(request, sources, addresses);
        self.note_change();
        if self.worker.checker.is_some() {
            let digests = &digests(self.registers(), sources, ty);
            self.tell_checker(request, addresses, |checker, block, access| {
                checker.store(block, access, digests)
            });
        }
        Ok(())
    }

    #[inline(always)]
    fn atomic(
        &mut self,
        access: &Access,
        atomic: &Atomic,
        (operands, result): ([Slot; 2], Option<Slot>),
        addresses: &mut [u64; LANES],
        mask: Mask,
    ) -> Result<(), Stop> {
        let (ty, first) = (access.ty, addresses[first_lane(mask)]);
        let request = Request::of(access, 1);
        self.locate(request, addresses, mask)?;
        let counted = match (atomic, result) {
            (Atomic::Add, None) => self.count_whole(ty, operands[0], addresses),
            _ => None,
        };
        let changed = match counted {
            Some(changed) => changed,
            None => {
                let (old, changed) = self.update(atomic, ty, operands, addresses);
                result
                    .iter()
                    .for_each(|&slot| self.registers().write(slot, mask, &old));
                changed
            }
        };
        self.tell_checker(request, addresses, |checker, block, access| {
            match (atomic, result) {
                // An exchange does nothing with the old value but hand it over.
                (Atomic::Exchange, None) => {}
                (Atomic::Exchange, _) => {
                    checker.check_written(block, access, 0, request.size, Demand::Used)
                }
                _ => checker.check_used(block, access, Purpose::Atomic),
            }
            checker.atomic(
                block,
                access,
                changed,
                if result.is_some() { mask } else { 0 },
            );
        });
        if first == GRID_BARRIER {
            self.arrive_at_grid_barrier(access.site, mask);
        }
        if changed != 0 {
            self.note_change();
        }
        if result.is_some() {
            // A loop that spins on atomics should use up the budget about as fast as any other.
            self.worker.steps += 8 * u64::from(mask.count_ones());
            self.warp.polled = true;
            if changed == 0 {
                self.warp.note_poll(access.site, first);
            }
        }
        Ok(())
    }

    /// The access has changed memory, so the warp is not merely waiting.
    #[inline]
    fn note_change(&mut self) {
        for group in self
            .worker
            .groups
            .iter()
            .filter(|group| !group.extent.target.is_local())
        {
            self.warp.changed_memory();
            self.block.changed_global |= group.extent.target.is_global();
        }
    }

    /// A grid-stride loop leaps too far for the CPU to see where it goes next.
    #[inline]
    fn look_ahead(&mut self, request: Request, offsets: &Offsets) {
        let [Group {
            extent:
                Extent {
                    target: Target::Global { allocation, .. },
                    ..
                },
            mask,
        }] = self.worker.groups[..]
        else {
            return;
        };
        let offset = offsets[first_lane(mask)];
        let last = std::mem::replace(
            &mut self.worker.last_offsets[request.site as usize % CACHED_SITES],
            offset,
        );
        let (bytes, ahead) = (
            &allocation.buffer.bytes,
            offset.wrapping_add(offset.wrapping_sub(last).wrapping_mul(3)),
        );
        // The host's buffer need not start on a cache line, so the bytes may reach into one more.
        (0..=request.size * LANES)
            .step_by(64)
            .for_each(|line| bytes.prefetch((ahead as usize).wrapping_add(line)));
        // A warp of a tiled kernel reads from two rows or more.
        let to_last_lane = offsets[mask.ilog2() as usize].wrapping_sub(offset);
        bytes.prefetch(ahead.wrapping_add(to_last_lane) as usize);
    }
}

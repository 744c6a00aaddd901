//! A shortcut for the inner loop of a tiled kernel: a plain load from one shared array, in which no
//! check could find a fault. Any other is left, untouched, to the general code in `access`.

use super::pattern::Pattern;
use super::step::Step;
use super::worker::CACHED_REGISTERS;
use crate::check::TileRead;
use crate::decode::{Access, Action, Class};
use crate::lanes::{Mask, LANES};
use crate::memory::{compartment_of, View};
use crate::ptx::{Space, Type};
use crate::registers::Width;

impl Step<'_, '_> {
    /// Carries out the access if it is such a load, and says whether it has.
    #[inline(always)]
    pub fn load_from_tile(&mut self, access: &Access, mask: Mask) -> bool {
        if access.space != Space::Shared
            || access.class != Class::Read
            || access.base.width == Width::Predicate
        {
            return false;
        }
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the CPU has just said that it has them.
            return unsafe { self.try_load_with_vectors(access, mask) }.is_some();
        }
        self.try_load(access, mask).is_some()
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn try_load_with_vectors(&mut self, access: &Access, mask: Mask) -> Option<()> {
        self.try_load(access, mask)
    }

    #[inline(always)]
    fn try_load(&mut self, access: &Access, mask: Mask) -> Option<()> {
        let Action::Load(elements) = &access.action else {
            return None;
        };
        let (ty, size) = (access.ty, access.ty.bytes() * elements.len() as u32);
        let registers = &mut self.warp.frames[self.frame].registers;
        let pattern = &mut self.worker.patterns[access.base.index as usize % CACHED_REGISTERS];
        pattern.fit(registers, access.base, mask);

        let lowest = pattern.lowest.wrapping_add(access.offset as u32);
        let compartment = compartment_of(lowest);
        let bytes = self.block.shared.get_mut(compartment)?.as_mut()?;
        let start = lowest.wrapping_sub(self.launch.program.shared[compartment].address as u32);
        let end = u64::from(start) + u64::from(pattern.span) + u64::from(size);
        let is_sound = end <= bytes.len() as u64 && (start | pattern.bits) & (size - 1) == 0;
        if !is_sound || elements.iter().any(|(slot, _)| slot.is_none()) {
            return None;
        }
        if self.worker.checker.is_some() {
            let (checks, lanes) = (&mut self.block.checks, (self.warp.index, mask));
            if checks.has_flights()
                && !checks.is_landed(compartment, lanes, (start, &pattern.offsets), size)
            {
                return None;
            }
            let read = TileRead {
                site: access.site,
                warp: self.warp.index,
                mask,
                size,
                start,
                offsets: pattern.offsets,
            };
            checks.defer_read(compartment, read, start..end as u32)?;
        }

        for (index, &(slot, _)) in elements.iter().enumerate() {
            let (slot, first) = (slot?, start as usize + index * ty.bytes() as usize);
            match registers.whole_row(slot, mask).filter(|_| ty.bits == 32) {
                Some(row) => pattern.gather(&bytes.words()[first / 4..], row),
                None => registers.write(slot, mask, &load_each(bytes.view(), first, pattern, ty)),
            }
        }
        Some(())
    }
}

#[inline(never)]
fn load_each(bytes: View, first: usize, pattern: &Pattern, ty: Type) -> [u64; LANES] {
    let load = |offset: u32| ty.extend(bytes.load(first + offset as usize, ty.bytes() as usize));
    pattern.offsets.map(load)
}

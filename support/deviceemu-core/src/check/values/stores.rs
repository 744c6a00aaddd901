//! Bad values that are stored. Memory keeps them, so that a later load or download can tell.

use super::registers::Taints;
use super::taint::{Handling, Origin, Source, Taint, Warp};
use crate::access::{Extent, Target, WarpAccess};
use crate::check::state::{BlockChecks, Checker};
use crate::finding::{Flaw, Kind, Purpose};
use crate::lanes::lanes;
use crate::memory::Garbage;
use crate::registers::Slot;
use std::sync::Arc;

impl Checker<'_> {
    /// A store of `sources` has been made, and marked as written. Takes that back for those which
    /// are bad. It is `in_company` if the thread stores something else close by.
    pub fn store_taints(
        &mut self,
        block: &BlockChecks,
        access: &WarpAccess,
        (sources, taints): (&[Slot], &Taints),
        in_company: bool,
    ) {
        let (warp, size) = (block.warp_at(access), access.request.size / sources.len());
        let whole = u64::MAX >> (64 - 8 * size);
        for group in access.groups {
            for (index, &source) in sources.iter().enumerate() {
                for lane in lanes(group.mask) {
                    let Some(taint) = taints
                        .get(source, lane)
                        .filter(|taint| taint.bits & whole != 0)
                    else {
                        continue;
                    };
                    let offset = access.offsets[lane] as usize + index * size;
                    let has_good_byte = taint.bits.to_le_bytes()[..size].contains(&0);
                    let address = group.extent.base + offset as u64;
                    let is_padding = may_be_padding(&taint, address, in_company || has_good_byte);
                    let mut taint = Taint {
                        bits: taint.bits & whole,
                        ..taint.into_owned()
                    };
                    // Only whole words keep their stand-in, and only on the chip.
                    if size < 4 || group.extent.target.is_global() {
                        taint.stand_in = 0;
                    }
                    if is_padding {
                        taint.handling = Handling::Padding;
                    }
                    self.store_taint(block, (warp, lane), (group.extent, offset), &taint);
                }
            }
        }
    }

    pub(super) fn store_taint(
        &mut self,
        block: &BlockChecks,
        (warp, lane): (Warp, usize),
        (extent, offset): (Extent, usize),
        taint: &Taint,
    ) {
        let Some(written) = block.written(warp.index, extent.target) else {
            return;
        };
        let (mut origin, may_be_padding) = (
            taint.origin_by(warp, lane),
            taint.handling == Handling::Padding,
        );
        if let Target::Global { index, .. } = extent.target {
            let launch = self.launch;
            let purpose = || Purpose::Result(launch.location(extent, offset as i64));
            // A warning does not wait for a download, and what the host can reach needs none.
            if origin.kind() != Kind::Uninitialized || !written.is_kept() {
                if !may_be_padding {
                    self.report_use(block, warp, lane, taint, &purpose());
                }
                return;
            }
            let key = (origin.site, warp.site, index);
            if !self.values.left.contains_key(&key) {
                let mut value = self.describe(block, warp, lane, &origin, purpose());
                if let Flaw::Unwritten(read) = &mut value.origin.flaw {
                    read.is_update |= was_read_at(&origin, extent.base + offset as u64);
                }
                let source = Source::Left(Box::new(value));
                self.values
                    .left
                    .insert(key, Arc::new(Origin { source, ..*origin }));
            }
            origin = self.values.left[&key].clone();
        }
        written.spoil(
            offset,
            &Garbage {
                bits: taint.bits,
                provenance: origin,
                stand_in: taint.stand_in,
                may_be_padding,
            },
        );
    }
}

fn was_read_at(origin: &Origin, address: u64) -> bool {
    matches!(&origin.source, Source::Read(read) if read.address == address)
}

/// Whether a store at `address` may be of bits that mean nothing, beside others that matter.
fn may_be_padding(taint: &Taint, address: u64, in_company: bool) -> bool {
    match (taint.handling, &taint.origin) {
        (Handling::Padding, _) => true,
        (Handling::Computed, _) => false,
        // A struct that is built in registers has none for its padding, or for an unused member.
        (Handling::Copied, None) => in_company,
        // Setting a bit field puts the rest of its word back.
        (Handling::Copied, Some(origin)) => was_read_at(origin, address),
    }
}

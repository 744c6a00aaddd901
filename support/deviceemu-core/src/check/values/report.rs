//! From a use of a bad value to the facts of its finding.

use super::registers::Taints;
use super::taint::{Memory, Origin, Read, Source, Taint, Warp};
use crate::check::state::{BlockChecks, Checker};
use crate::finding::{
    BadValue, Flaw, Location, Mistake, Purpose, Region, UnwrittenRead, ValueOrigin,
};
use crate::lanes::{lanes, thread_number, Mask};
use crate::memory::Written;
use crate::registers::Slot;
use std::ops::Range;

impl Checker<'_> {
    /// The lanes of `mask` use `slot`. Where it is bad, that is reported, and it then counts as good.
    #[inline]
    pub fn use_register(
        &mut self,
        block: &BlockChecks,
        (warp, mask): (Warp, Mask),
        (taints, slot): (&mut Taints, Slot),
        purpose: &Purpose,
    ) {
        for lane in lanes(mask & taints.lanes(slot)) {
            if let Some(taint) = taints.get(slot, lane) {
                self.report_use(block, warp, lane, &taint, purpose);
            }
            taints.clear(slot, 1 << lane);
        }
    }

    pub(super) fn report_use(
        &mut self,
        block: &BlockChecks,
        warp: Warp,
        lane: usize,
        taint: &Taint,
        purpose: &Purpose,
    ) {
        let origin = taint.origin_by(warp, lane);
        // A library's kernel may work on the unfilled end of its own tile, and drop what it gets.
        let is_scratch = match &origin.source {
            Source::Known(flaw) => matches!(flaw, Flaw::UnsetVariable),
            Source::Read(read) => !matches!(read.memory, Memory::Global(_)),
            Source::Left(_) => false,
        };
        if is_scratch && self.launch.program.sites.is_librarys_alone(origin.site) {
            return;
        }
        // One origin is one mistake, so its later uses are counted with the first.
        let first_use = self
            .values
            .first_uses
            .entry(origin.site)
            .or_insert(warp.site);
        let sites = [origin.site, *first_use];
        let mut findings = std::mem::take(&mut self.findings);
        findings.add(origin.kind(), sites, block.index, 1, || {
            Mistake::BadValue(Box::new(self.describe(
                block,
                warp,
                lane,
                &origin,
                purpose.clone(),
            )))
        });
        self.findings = findings;
    }

    pub(super) fn describe(
        &self,
        block: &BlockChecks,
        warp: Warp,
        lane: usize,
        origin: &Origin,
        purpose: Purpose,
    ) -> BadValue {
        let kernel: std::sync::Arc<str> = self.launch.function().name.as_str().into();
        let here = |flaw| ValueOrigin {
            kernel: kernel.clone(),
            at: self
                .launch
                .thread_at(origin.site, origin.block, origin.thread),
            flaw,
        };
        let is_update = purpose == Purpose::Atomic && origin.site == warp.site;
        BadValue {
            origin: match &origin.source {
                Source::Known(flaw) => here(flaw.clone()),
                Source::Read(read) => here(Flaw::Unwritten(Box::new(
                    self.surroundings(block, read, is_update),
                ))),
                Source::Left(value) => value.origin.clone(),
            },
            kernel,
            user: (self.launch).thread_at(warp.site, warp.block, thread_number(warp.index, lane)),
            purpose,
            downloaded: None,
        }
    }

    /// What has become of the rest of the memory that was read.
    fn surroundings(&self, block: &BlockChecks, read: &Read, is_update: bool) -> UnwrittenRead {
        let mut facts = UnwrittenRead {
            location: Location {
                region: Region::clone(&read.region),
                offset: read.offset as i64,
            },
            size: read.size,
            gap: None,
            host_write: None,
            pitch: None,
            returned: None,
            is_update,
        };
        let offset = read.offset;
        match read.memory {
            Memory::Global(index) => {
                let buffer = &self.allocations[index].allocation.buffer;
                facts.gap = gap_around(&buffer.written, offset..offset + read.size);
                facts.pitch = buffer.pitch.get().copied();
                // The write that ends nearest below the read tells the most.
                let writes = buffer.host_writes.latest().into_iter();
                facts.host_write = writes.max_by_key(|write| (write.offset <= offset, write.end()));
            }
            Memory::Shared(compartment) => {
                let written = block.shared[compartment]
                    .as_ref()
                    .map(|shared| &shared.written);
                facts.gap =
                    written.and_then(|written| gap_around(written, offset..offset + read.size));
                facts.returned =
                    written.and_then(|written| block.returned_owner(self.launch, written, read));
            }
            Memory::Local => {}
        }
        facts
    }
}

/// The run of untouched bytes that overlaps `bytes`.
fn gap_around(written: &Written, bytes: Range<usize>) -> Option<Range<usize>> {
    (written.gaps(0..written.len()))
        .take_while(|gap| gap.start < bytes.end)
        .find(|gap| gap.end > bytes.start)
}

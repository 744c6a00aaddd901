//! Hands each instruction for the tensor cores or the copy engine to the code that carries it out.

use super::step::Step;
use super::worker::Stop;
use crate::access::{Extent, Request};
use crate::decode::{AsyncWork, Offload, Site, Task};
use crate::finding::{AsyncMistake, OperandFault};
use crate::lanes::{lanes, Mask, LANES};

impl<'a> Step<'_, 'a> {
    #[inline(never)]
    pub fn offload(&mut self, offload: &Offload, mask: Mask) -> Result<(), Stop> {
        if offload.is_warp_wide() && mask != Mask::MAX {
            return Err(self.refuse(offload.site, mask, OperandFault::PartOfWarp(mask)));
        }
        let is_checked = self.worker.checker.is_some();
        // A warp's first lane stands for it in a product.
        let owners = |work| {
            lanes(if work == AsyncWork::Product {
                mask & 1
            } else {
                mask
            })
        };
        match offload.task {
            Task::CheckTile => self.check_tile(offload)?,
            Task::Rows => self.find_rows(offload)?,
            Task::Transpose => self.transpose(offload.results[0], offload.data[0]),
            Task::Multiply(ref multiply) => self.multiply(offload.site, multiply)?,
            Task::Copy(size) => self.small_copy(offload, size, mask)?,
            Task::BulkCopy(work) | Task::TensorCopy(work) => {
                lanes(mask).try_for_each(|lane| self.bulk_copy(offload, work, lane))?
            }
            Task::MBarrier { action, orders } => self.mbarrier(offload, action, orders, mask)?,
            // The work was done as it started, so the rest concern only the checks.
            _ if !is_checked => {}
            Task::ProxyFence => self.block.checks.proxy_fence(self.warp.index, mask),
            Task::Commit(work) => {
                owners(work).for_each(|lane| self.block.checks.commit(work, self.warp.thread(lane)))
            }
            Task::Wait(work, newest) => {
                for lane in owners(work) {
                    let ended =
                        (self.block.checks).wait_for_groups(work, self.warp.thread(lane), newest);
                    if let Some(count) = ended.filter(|_| work == AsyncWork::Product) {
                        (self.warp.frames.iter_mut()).for_each(|frame| frame.unready.land(count));
                    }
                }
            }
        }
        Ok(())
    }

    pub fn refuse(&mut self, site: Site, mask: Mask, fault: OperandFault) -> Stop {
        self.stop_at(site, mask, |at| AsyncMistake::Refused { at, fault }.into())
    }

    /// It is an error unless a lane's `value`, which is `what`, is a multiple of `unit`.
    pub fn require_multiple(
        &mut self,
        (site, lane): (Site, usize),
        what: &'static str,
        value: i64,
        unit: u64,
    ) -> Result<(), Stop> {
        match (value as u64).is_multiple_of(unit) {
            true => Ok(()),
            false => Err(self.refuse(
                site,
                1 << lane,
                OperandFault::NoMultiple { what, value, unit },
            )),
        }
    }

    /// The same, unless it is from `least` to `most`.
    pub fn require_range(
        &mut self,
        (site, lane): (Site, usize),
        what: &'static str,
        value: i64,
        [least, most]: [i64; 2],
    ) -> Result<(), Stop> {
        match (least..=most).contains(&value) {
            true => Ok(()),
            false => Err(self.refuse(
                site,
                1 << lane,
                OperandFault::OutOfRange {
                    what,
                    value,
                    least,
                    most,
                },
            )),
        }
    }

    /// One of the instruction's values, in one lane.
    pub fn value_of(&mut self, offload: &Offload, index: usize, lane: usize) -> i64 {
        (self.registers().lane(offload.values[index], lane) as i32).into()
    }

    /// One of its addresses, as each lane's generic one.
    #[inline(never)]
    pub fn address_of(&mut self, offload: &Offload, index: usize, mask: Mask) -> [u64; LANES] {
        self.generic(offload.addresses[index], mask)
    }

    /// The memory and the offset of one lane's address, or `None` for a bad one, which is reported.
    pub fn find(
        &mut self,
        request: Request,
        lane: usize,
        address: u64,
    ) -> Result<Option<(Extent<'a>, usize)>, Stop> {
        let is_sound = |extent: &Extent| {
            let room = extent.len.saturating_sub(address.wrapping_sub(extent.base));
            room >= request.needed as u64
                && address.is_multiple_of(request.size as u64)
                && !(request.class.writes() && extent.target.is_read_only())
        };
        if let Some(extent) = self.extent(request.site, address).filter(is_sound) {
            return Ok(Some((extent, (address - extent.base) as usize)));
        }
        self.report_bad_address(request, lane, address);
        self.worker.checker.as_ref().map(|_| None).ok_or(Stop)
    }
}

//! `malloc` and `free`, which are also what `new` and `delete` call.
//!
//! A kernel that calls either runs on one worker. So the same threads get null on every run, and no
//! other worker can still be using what this one frees.

use super::builtin::Call;
use super::step::Step;
use super::worker::Stop;
use crate::access::{Extent, Target};
use crate::finding::{AddressFault, Clue, Failure, Mistake};
use crate::memory::{slot_of, Allocation};
use std::sync::Arc;

impl<'a> Step<'_, 'a> {
    /// `None` if there is no room under the `limit`. With no limit it is the device runtime's own.
    pub fn allocate(
        &mut self,
        bytes: u64,
        limit: Option<u64>,
    ) -> Result<Option<&'a Arc<Allocation>>, Stop> {
        let made = self
            .launch
            .memory
            .heap
            .allocate(bytes, self.launch.owner, limit);
        let made = made.map_err(|_| self.worker.fail(Failure::OutOfMemory))?;
        self.worker.steps += 256 + made.map_or(0, |_| bytes / 64);
        Ok(made)
    }

    /// The address, which has any alignment that a type can ask for, or null.
    pub fn malloc(&mut self, bytes: u64) -> Result<u64, Stop> {
        let made = self.allocate(bytes, Some(self.launch.heap_bytes))?;
        self.worker.heap_was_full |= made.is_none();
        Ok(made.map_or(0, |allocation| allocation.base))
    }

    pub fn free(&mut self, call: &Call, address: u64) -> Result<(), Stop> {
        let (heap, site) = (&self.launch.memory.heap, call.builtin.site);
        let allocation = match heap.near(address) {
            _ if address == 0 => return Ok(()),
            Some(Some(allocation)) if allocation.base == address => allocation,
            found => {
                let was_freed = matches!(found, Some(None));
                let stop = self.stop_at(site, 1 << call.lane, |at| Mistake::BadFree {
                    at,
                    address,
                    was_freed,
                });
                return self.go_on_after_fault(stop);
            }
        };
        heap.free(allocation);
        let worker = &mut *self.worker;
        worker.freed_at.insert(slot_of(address), site);
        let Some(&index) = worker.allocation_indices.get(&address) else {
            return Ok(());
        };
        for cached in &mut worker.last_allocations {
            *cached = if *cached == index as u32 {
                u32::MAX
            } else {
                *cached
            };
        }
        if let Some(checker) = &mut worker.checker {
            let extent = Extent {
                target: Target::Global { index, allocation },
                base: address,
                len: allocation.len() as u64,
            };
            checker.free(
                &self.block.checks,
                site,
                self.warp.thread(call.lane),
                extent,
            );
        }
        Ok(())
    }

    /// With the checks on, a launch goes on for a little after a bad pointer, as after a bad address.
    pub fn go_on_after_fault(&mut self, stop: Stop) -> Result<(), Stop> {
        self.worker.note_fault();
        self.worker.checker.as_ref().map(drop).ok_or(stop)
    }

    /// What the heap has to do with a bad address, if anything.
    pub fn heap_clue(&self, fault: &AddressFault) -> Option<Clue> {
        let (launch, worker) = (self.launch, &*self.worker);
        match fault {
            AddressFault::Null(_) | AddressFault::Host(..=0xFFFF_FFFF) if worker.heap_was_full => {
                Some(Clue::HeapFull {
                    limit: launch.heap_bytes,
                })
            }
            AddressFault::Freed(address) => {
                launch.memory.heap.near(*address)?;
                let site = worker.freed_at.get(&slot_of(*address));
                Some(Clue::FreedByKernel {
                    at: site.map(|&site| launch.program.sites.place(site)),
                })
            }
            _ => None,
        }
    }
}

//! Which piece of memory one generic address is in.

use super::step::Step;
use super::warp::stride;
use super::worker::CACHED_SITES;
use crate::access::{Extent, Target};
use crate::decode::Site;
use crate::memory::{compartment_of, in_window, LOCAL_WINDOW, PARAMETER_WINDOW, SHARED_WINDOW};

impl<'a> Step<'_, 'a> {
    /// The memory that `address` is in; for shared and local memory, also what it is nearest to.
    #[inline(always)]
    pub fn extent(&mut self, site: Site, address: u64) -> Option<Extent<'a>> {
        if in_window(address, SHARED_WINDOW) {
            let compartment = compartment_of(address as u32);
            let len = self.block.shared.get(compartment)?.as_ref()?.len() as u64;
            let base = SHARED_WINDOW + self.launch.program.shared[compartment].address;
            return Some(Extent {
                target: Target::Shared(compartment),
                base,
                len,
            });
        }
        if in_window(address, LOCAL_WINDOW) {
            return self.local_extent(address as u32);
        }
        let cached = site as usize % CACHED_SITES;
        let mut index = self.worker.last_allocations[cached] as usize;
        if !self
            .worker
            .allocations
            .get(index)
            .is_some_and(|allocation| allocation.contains(address))
        {
            index = self.find_allocation(address)?;
            self.worker.last_allocations[cached] = index as u32;
        }
        let allocation = self.worker.allocations[index];
        let target = Target::Global { index, allocation };
        Some(Extent {
            target,
            base: allocation.base,
            len: allocation.len() as u64,
        })
    }

    /// The local array, or the arguments, of this call or of one that led to it.
    #[inline]
    fn local_extent(&self, address: u32) -> Option<Extent<'a>> {
        let (frames, mut frame) = (&self.warp.frames, self.frame);
        while u64::from(address) + self.function(frame).frame.margin < frames[frame].address {
            frame = frames[frame].caller?.0;
        }
        let first = frames[frame].address;
        let function = self.function(frame);
        let piece = function
            .frame
            .piece_near(i64::from(address) - first as i64)?;
        Some(Extent {
            target: Target::Local {
                frame,
                part: piece.part,
                start: piece.span.offset,
                stride: stride(function.frame_bytes[piece.part]) as u32,
            },
            base: LOCAL_WINDOW + first + piece.address,
            len: piece.span.bytes.into(),
        })
    }

    /// Its index among the worker's allocations.
    #[cold]
    fn find_allocation(&mut self, address: u64) -> Option<usize> {
        let (launch, worker) = (self.launch, &mut *self.worker);
        let allocation = if in_window(address, PARAMETER_WINDOW) {
            launch.parameters
        } else if let Some(workspace) = launch.workspace.filter(|it| it.contains(address)) {
            workspace
        } else {
            let found = launch
                .memory
                .heap
                .near(address)
                .unwrap_or_else(|| launch.memory.find(address));
            found.filter(|found| found.contains(address) && launch.may_use(found))?
        };
        let index = *worker
            .allocation_indices
            .entry(allocation.base)
            .or_insert(worker.allocations.len());
        if index == worker.allocations.len() {
            worker.allocations.push(allocation);
            if let Some(checker) = &mut worker.checker {
                checker.first_use(allocation);
            }
        }
        Some(index)
    }
}

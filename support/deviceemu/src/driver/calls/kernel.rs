//! A kernel's attributes, and how many of its blocks fit a multiprocessor.

use crate::driver::objects::Kernel;
use crate::driver::state::Driver;
use crate::ffi::{HostFunction, Out, Result, Status};
use deviceemu_core::limits::MULTIPROCESSORS;

impl Driver {
    pub fn kernel(&mut self, handle: u64) -> Result<&mut Kernel> {
        self.healthy(
            self.objects
                .kernels
                .get(&handle)
                .ok_or(Status::InvalidHandle)?
                .owner,
        )?;
        Ok(self
            .objects
            .kernels
            .get_mut(&handle)
            .ok_or(Status::InvalidHandle)?)
    }

    /// The occupancy calls' one flag is about a cache, and changes nothing here.
    pub fn kernel_for_occupancy(&mut self, handle: u64, flags: u32) -> Result<&mut Kernel> {
        let kernel = self.kernel(handle)?;
        Status::InvalidValue.unless(flags <= 1).map(|()| kernel)
    }
}

impl Kernel {
    /// By the number of a `CUfunction_attribute`.
    pub fn attribute(&self, number: u32) -> Result<i32> {
        Ok(match number {
            0 => self.code.most_threads() as i32,
            1 => self.code.static_shared_bytes() as i32,
            3 => self.code.local_bytes() as i32,
            // Registers are never short here; this many let every thread of a multiprocessor run.
            4 => 32,
            5 => self.target as i32,
            6 => self.capability.number as i32,
            8 => self.code.dynamic_shared_limit() as i32,
            9 => self.carve_out,
            2 | 7 | 10..=15 => 0,
            _ => return Err(Status::InvalidValue.into()),
        })
    }

    pub fn parameter(&self, index: usize, offset: Out<usize>, bytes: Out<usize>) -> Result {
        let span = self
            .code
            .parameters()
            .nth(index)
            .ok_or(Status::InvalidValue)?;
        bytes.offer(span.len());
        offset.put(span.start)
    }

    pub fn set_attribute(&mut self, number: u32, value: i32) -> Result {
        match (number, value) {
            (8, 0..) => {
                let fits =
                    self.code.static_shared_bytes() + value as u64 <= self.capability.shared_bytes;
                Status::InvalidValue
                    .unless(fits && self.code.set_dynamic_shared_limit(value as u64))?
            }
            (9, -1..=100) => self.carve_out = value,
            _ => return Err(Status::InvalidValue.into()),
        }
        Ok(())
    }

    pub fn resident_blocks(&self, threads: i32, dynamic_shared: u64) -> Result<i32> {
        Status::InvalidValue.unless(threads > 0)?;
        if threads as u32 > self.code.most_threads()
            || dynamic_shared > self.code.dynamic_shared_limit()
        {
            return Ok(0);
        }
        let by_shared = self.capability.shared_bytes
            / (self.code.static_shared_bytes() + dynamic_shared).max(1);
        Ok(
            (self.capability.threads / (threads as u32).next_multiple_of(32))
                .min(self.capability.blocks)
                .min(by_shared as u32) as i32,
        )
    }

    pub fn spare_shared(&self, blocks: i32) -> Result<u64> {
        Status::InvalidValue.unless(blocks > 0)?;
        Ok((self.capability.shared_bytes / blocks as u64)
            .saturating_sub(self.code.static_shared_bytes())
            .min(self.code.dynamic_shared_limit()))
    }

    /// The largest of the block sizes that keep the most threads resident.
    pub fn best_block(
        &self,
        grid: Out<i32>,
        block: Out<i32>,
        shared_for: HostFunction,
        shared: u64,
        limit: i32,
    ) -> Result {
        Status::InvalidValue.unless(limit >= 0)?;
        let most = if limit > 0 {
            limit.min(self.code.most_threads() as i32)
        } else {
            self.code.most_threads() as i32
        };
        let blocks = |threads| {
            self.resident_blocks(threads, shared_for.size_for(threads).unwrap_or(shared))
                .unwrap_or(0)
        };
        let best = (32..most)
            .step_by(32)
            .chain([most])
            .max_by_key(|&threads| threads * blocks(threads))
            .unwrap_or(most);
        grid.put(blocks(best) * MULTIPROCESSORS as i32)?;
        block.put(best)
    }
}

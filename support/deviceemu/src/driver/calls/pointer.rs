//! What a program can ask about a pointer.

use crate::driver::state::Driver;
use crate::ffi::{In, Out, Result, Status};
use deviceemu_core::memory::Origin;
use deviceemu_core::Allocation;

// Values of `CUpointer_attribute`.
const CONTEXT: u32 = 1;
const MEMORY_TYPE: u32 = 2;
const DEVICE_POINTER: u32 = 3;
const HOST_POINTER: u32 = 4;
const SYNC_MEMOPS: u32 = 6;
const BUFFER_ID: u32 = 7;
const IS_MANAGED: u32 = 8;
const DEVICE_ORDINAL: u32 = 9;
const RANGE_START: u32 = 11;
const RANGE_SIZE: u32 = 12;
const MAPPED: u32 = 13;
const ACCESS_FLAGS: u32 = 16;
const POOL: u32 = 17;
const LAST_ATTRIBUTE: u32 = 21;

/// The ordinal of no device.
const INVALID_DEVICE: i32 = -2;

/// Writes a value in its attribute's own size.
fn put(out: Out<u8>, attribute: u32, value: u64) -> Result {
    match attribute {
        MEMORY_TYPE | SYNC_MEMOPS | IS_MANAGED | DEVICE_ORDINAL | MAPPED | ACCESS_FLAGS => {
            out.cast().put(value as u32)
        }
        _ => out.cast().put(value),
    }
}

impl Driver {
    fn attribute_of(&self, allocation: &Allocation, attribute: u32, address: u64) -> Result<u64> {
        let (origin, owner) = (&allocation.origin, allocation.owner);
        let is_pinned = matches!(origin, Origin::Pinned { .. } | Origin::Registered);
        Ok(match attribute {
            CONTEXT if *origin == Origin::Pool => 0,
            CONTEXT => owner.context,
            MEMORY_TYPE if is_pinned => 1,
            MEMORY_TYPE => 2,
            DEVICE_POINTER => address,
            HOST_POINTER if origin.is_on_host() => address,
            BUFFER_ID if matches!(origin, Origin::Variable { .. }) => allocation.base,
            BUFFER_ID => allocation.number,
            IS_MANAGED => (origin.is_on_host() && !is_pinned).into(),
            DEVICE_ORDINAL => owner.device as u64,
            RANGE_START => allocation.base,
            RANGE_SIZE => allocation.len() as u64,
            MAPPED => 1,
            ACCESS_FLAGS => 3,
            POOL if *origin == Origin::Pool => self.notes[&allocation.base].pool,
            HOST_POINTER | SYNC_MEMOPS | POOL => 0,
            _ if (1..=LAST_ATTRIBUTE).contains(&attribute) => {
                let reason = format!("the emulator does not support attribute {attribute}");
                return Err(Status::NotSupported.because(reason));
            }
            _ => return Err(Status::InvalidValue.into()),
        })
    }

    pub fn pointer_attribute(&self, out: Out<u8>, attribute: u32, address: u64) -> Result {
        let allocation = self.allocation(address).ok_or(Status::InvalidValue)?;
        let value = self.attribute_of(allocation, attribute, address)?;
        put(out, attribute, value)?;
        Status::InvalidValue.unless(attribute != HOST_POINTER || value != 0)
    }

    /// Unlike the call for one attribute, it accepts any address.
    pub fn pointer_attributes(
        &self,
        count: u32,
        attributes: In<u32>,
        outs: In<Out<u8>>,
        address: u64,
    ) -> Result {
        for index in 0..count as usize {
            let attribute = attributes.get_at(index)?;
            let value = match (self.allocation(address), attribute) {
                (Some(allocation), _) => self.attribute_of(allocation, attribute, address)?,
                (None, HOST_POINTER) => address,
                (None, DEVICE_ORDINAL) => INVALID_DEVICE as u64,
                (None, CONTEXT | MEMORY_TYPE | DEVICE_POINTER | IS_MANAGED) => 0,
                (None, 1..=LAST_ATTRIBUTE) => continue,
                (None, _) => return Err(Status::InvalidValue.into()),
            };
            put(outs.get_at(index)?, attribute, value)?;
        }
        Ok(())
    }
}

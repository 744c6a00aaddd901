//! The process's one address space, shared by every device.

use super::allocation::{Allocation, Origin, OutOfMemory, Owner, Scalar};
use super::buffer::Buffer;
use super::bytes::Bytes;
use super::heap::Heap;
use super::surface::Surface;
use super::texture::{Depth, Texture};
use std::collections::{BTreeMap, HashMap};
use std::ptr::NonNull;
use std::sync::Arc;

const FIRST_SLOT: u64 = 1 << 15;
/// The slots from this one on are the heap's.
pub(super) const FIRST_HEAP_SLOT: u64 = 1 << 25;
/// Each device allocation starts near the middle of a slot of this many bits.
const SLOT_BITS: u32 = 37;
/// The most that one allocation holds.
const LARGEST: u64 = 1 << (SLOT_BITS - 1);

/// The low 32 bits of every device allocation's address. As on a card they are not zero, so a
/// pointer that is passed for an `int` is not a harmless count of 0.
pub(crate) const LOW_HALF_OF_ADDRESSES: u64 = 0x2a60_0000;

/// What an address outside every allocation was probably meant to be.
pub enum Stray<'a> {
    Near(&'a Allocation),
    Freed,
    Null,
    Host,
    Wild,
}

/// Every allocation that a kernel could use, in one address space for all devices.
#[derive(Default)]
pub struct Memory {
    live: BTreeMap<u64, Arc<Allocation>>,
    /// The texture objects, by handle.
    pub textures: HashMap<u64, Texture>,
    /// The third axis of those that have one, by the same handles.
    pub depths: HashMap<u64, Depth>,
    /// The surface objects, by handle.
    pub surfaces: HashMap<u64, Surface>,
    pub(crate) heap: Heap,
    slots_used: u64,
    allocations_made: u64,
}

pub(super) fn slot_base(slot: u64) -> u64 {
    (slot << SLOT_BITS) + LARGEST - (1 << 32) + LOW_HALF_OF_ADDRESSES
}

/// What an address has in common with all the others in or near its device allocation.
pub fn slot_of(address: u64) -> u64 {
    address >> SLOT_BITS
}

impl Memory {
    /// Device memory that nothing has written yet.
    pub fn allocate(&mut self, bytes: usize) -> Result<Arc<Allocation>, OutOfMemory> {
        self.allocate_as(bytes, Origin::Device, Owner::default())
    }

    /// Device memory with a copy of `values`.
    pub fn upload<T: Scalar>(&mut self, values: &[T]) -> Result<Arc<Allocation>, OutOfMemory> {
        self.allocate(size_of_val(values))
            .inspect(|allocation| allocation.write(0, values))
    }

    /// Memory of any kind. What the host can reach has a real address, and comes zeroed.
    pub fn allocate_as(
        &mut self,
        bytes: usize,
        origin: Origin,
        owner: Owner,
    ) -> Result<Arc<Allocation>, OutOfMemory> {
        let buffer = match origin.is_on_host() {
            _ if bytes as u64 > LARGEST => None,
            true => Bytes::for_host(bytes).map(Buffer::complete),
            false => Buffer::fresh(bytes),
        };
        Ok(self.insert(buffer.ok_or(OutOfMemory { bytes })?, origin, owner))
    }

    /// A pool's memory, unwritten, at the address of device memory that has been freed.
    pub fn allocate_again(
        &mut self,
        base: u64,
        bytes: usize,
        owner: Owner,
    ) -> Result<Arc<Allocation>, OutOfMemory> {
        let buffer = Buffer::fresh(bytes).ok_or(OutOfMemory { bytes })?;
        Ok(self.insert_at(base, buffer, Origin::Pool, owner))
    }

    /// Lets kernels use the program's own memory, at its own address.
    ///
    /// # Safety
    /// As for [`Allocation::pageable`].
    pub unsafe fn register(
        &mut self,
        start: NonNull<u8>,
        len: usize,
        owner: Owner,
    ) -> Arc<Allocation> {
        // SAFETY: the caller's promise is the same.
        self.insert(
            Buffer::complete(unsafe { Bytes::borrowed(start, len) }),
            Origin::Registered,
            owner,
        )
    }

    fn insert(&mut self, buffer: Buffer, origin: Origin, owner: Owner) -> Arc<Allocation> {
        let base = if origin.is_on_host() {
            buffer.bytes.address()
        } else {
            self.free_slot()
        };
        // The top bit is how `isspacep` knows constant memory.
        let base =
            base | u64::from(matches!(origin, Origin::Variable { constant: true, .. })) << 63;
        self.insert_at(base, buffer, origin, owner)
    }

    fn insert_at(
        &mut self,
        base: u64,
        buffer: Buffer,
        origin: Origin,
        owner: Owner,
    ) -> Arc<Allocation> {
        self.allocations_made += u64::from(!matches!(origin, Origin::Variable { .. }));
        let allocation = Arc::new(Allocation {
            base,
            buffer,
            origin,
            owner,
            number: self.allocations_made,
        });
        self.live.insert(base, allocation.clone());
        allocation
    }

    fn free_slot(&mut self) -> u64 {
        loop {
            let base = slot_base(FIRST_SLOT + self.slots_used % (FIRST_HEAP_SLOT - FIRST_SLOT));
            self.slots_used += 1;
            if !self.live.contains_key(&base) {
                return base;
            }
        }
    }

    /// Takes the allocation at `base` away from kernels, and returns it.
    pub fn free(&mut self, base: u64) -> Option<Arc<Allocation>> {
        self.live.remove(&base)
    }

    /// Gives the host back the memory that kernels have freed. Until then, some of it is kept.
    pub fn reclaim_heap(&mut self) {
        self.heap.reclaim();
    }

    /// Frees all that the kernels of a context have allocated.
    pub fn close_heap(&mut self, context: u64) {
        self.heap.close(context);
    }

    /// Whether a kernel of that context has called `malloc`.
    pub fn has_heap(&self, context: u64) -> bool {
        self.heap.is_used_by(context)
    }

    /// The allocations, by address. Those that kernels made are not among them, nor found below.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Allocation>> {
        self.live.values()
    }

    /// The allocation that `address` is in.
    pub fn find(&self, address: u64) -> Option<&Arc<Allocation>> {
        self.live
            .range(..=address)
            .next_back()
            .map(|(_, found)| found)
            .filter(|found| found.contains(address))
    }

    /// The allocation that `address` is in, or has strayed from.
    pub(crate) fn nearest(&self, address: u64) -> Stray<'_> {
        if let Some(found) = self.heap.near(address) {
            return found.map_or(Stray::Freed, |allocation| Stray::Near(allocation));
        }
        let slot = slot_of(address);
        if slot >= FIRST_SLOT {
            return match self.live.get(&slot_base(slot)) {
                Some(allocation) => Stray::Near(allocation),
                None if slot - FIRST_SLOT < self.slots_used => Stray::Freed,
                None => Stray::Wild,
            };
        }
        let guard = Bytes::GUARD as u64;
        let guarded = self
            .live
            .range(..=address + guard)
            .next_back()
            .map(|(_, found)| found)
            .filter(|found| {
                found.origin != Origin::Registered
                    && address < found.base + found.len() as u64 + guard
            });
        match self.find(address).or(guarded) {
            Some(allocation) => Stray::Near(allocation),
            None if address < 1 << 22 => Stray::Null,
            None if address >> 48 == 0 => Stray::Host,
            None => Stray::Wild,
        }
    }
}

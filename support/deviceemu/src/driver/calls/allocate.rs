//! Allocating and freeing device, pinned and managed memory.

use super::device::TEXTURE_ALIGNMENT;
use crate::driver::graph::Task;
use crate::driver::objects::Pitched;
use crate::driver::state::{Driver, Session};
use crate::driver::work::Work;
use crate::ffi::{Out, Pointer, Result, Status};
use deviceemu_core::finding::StreamWork;
use deviceemu_core::memory::{Origin, Owner, Rows};
use deviceemu_core::{Allocation, Error, Footprint};
use std::sync::Arc;

const PORTABLE: u32 = 1;
const MAPPED: u32 = 2;

impl Driver {
    fn starting_at(
        &self,
        address: u64,
        wanted: impl Fn(&Origin) -> bool,
    ) -> Option<Arc<Allocation>> {
        self.allocation(address)
            .filter(|found| found.base == address && wanted(&found.origin))
            .cloned()
    }

    fn free_bytes(&self, device: usize) -> u64 {
        self.settings.memory - self.devices[device].used_bytes
    }

    pub fn address_range(&self, base: Out<u64>, bytes: Out<usize>, address: u64) -> Result {
        self.context()?;
        let allocation = self.allocation(address).ok_or(Status::NotFound)?;
        base.offer(allocation.base);
        bytes.offer(allocation.len());
        Ok(())
    }

    pub fn pinned_flags(&self, address: u64) -> Result<u32> {
        let allocation = self.allocation(address).ok_or(Status::InvalidValue)?;
        // With unified addressing, all pinned memory is mapped.
        match allocation.origin {
            Origin::Pinned { flags } => Ok(flags | MAPPED),
            Origin::Registered => Ok(self.notes[&allocation.base].flags & PORTABLE | MAPPED),
            _ => Err(Status::InvalidValue.into()),
        }
    }

    pub fn mapped_address(&self, out: Out<u64>, address: u64, flags: u32) -> Result {
        self.context()?;
        Status::InvalidValue.unless(
            flags == 0
                && self
                    .allocation(address)
                    .is_some_and(|found| found.origin.is_on_host()),
        )?;
        out.put(address)
    }

    pub fn register(&mut self, memory: Out<u8>, bytes: usize, flags: u32) -> Result {
        let (owner, pointer) = (self.context()?, Pointer::from(memory));
        self.refuse_while_capturing()?;
        Status::InvalidValue
            .unless(bytes > 0 && flags <= 0xF && pointer.on_host(bytes).is_some())?;
        let overlaps = |other: &Arc<Allocation>| {
            other.base < pointer.address + bytes as u64
                && pointer.address < other.base + other.len() as u64
        };
        Status::HostMemoryAlreadyRegistered.unless(!self.memory.iter().any(overlaps))?;
        pointer.register(bytes, &mut self.memory, owner);
        self.notes.entry(pointer.address).or_default().flags = flags;
        Ok(())
    }

    /// Prefetching, advice and attaching. Managed memory has only one place to be here.
    pub fn advise(&mut self, address: u64, bytes: usize, stream: u64) -> Result {
        self.stream(stream)?;
        let managed = self.allocation(address).filter(|found| {
            matches!(
                found.origin,
                Origin::Managed | Origin::Variable { managed: true, .. }
            )
        });
        Status::InvalidValue.unless(
            managed.is_some_and(|found| bytes <= found.len() - (address - found.base) as usize),
        )
    }
}

impl Session {
    /// Queued frees may make room, so they are run before this gives up.
    fn make_room(&mut self, device: usize, bytes: usize) -> Result {
        if bytes as u64 > self.free_bytes(device) {
            self.finish_all();
        }
        match self.free_bytes(device) {
            free if bytes as u64 > free => Err(Status::OutOfMemory.because(format!(
                "{bytes} bytes were asked for, and the device has {free} free; DEVICEEMU_MEMORY sets its size"
            ))),
            _ => Ok(()),
        }
    }

    /// Device memory comes poisoned; memory that the host can see comes zeroed.
    pub fn new_allocation(
        &mut self,
        owner: Owner,
        bytes: usize,
        origin: Origin,
    ) -> Result<Arc<Allocation>> {
        let on_device = if origin.is_on_host() { 0 } else { bytes };
        self.make_room(owner.device, on_device)?;
        let allocation = self
            .memory
            .allocate_as(bytes, origin, owner)
            .map_err(Error::from)?;
        self.devices[owner.device].used_bytes += on_device as u64;
        Ok(allocation)
    }

    /// Finds an address for a graph's memory, and gives it to `out`.
    pub(super) fn reserve(&mut self, out: Out<u64>, bytes: usize, owner: Owner) -> Result<Task> {
        Status::InvalidValue.unless(bytes > 0 && !out.is_null())?;
        let address = self.new_allocation(owner, bytes, Origin::Pool)?.base;
        self.notes.entry(address).or_default().is_reserved = true;
        out.put(address).map(|()| Task::Allocate {
            address,
            bytes,
            owner,
        })
    }

    /// Gives a launch of a graph fresh memory at such an address.
    pub(super) fn allocate_again(&mut self, address: u64, bytes: usize, owner: Owner) -> Result {
        self.release(address);
        self.make_room(owner.device, bytes)?;
        self.memory
            .allocate_again(address, bytes, owner)
            .map_err(Error::from)?;
        self.devices[owner.device].used_bytes += bytes as u64;
        self.notes.entry(address).or_default();
        Ok(())
    }

    /// A new node may name a graph's memory between launches. This reserves that again, if it has
    /// been freed, so that the node can be checked.
    pub(super) fn reserve_again(&mut self, inside: u64) -> Result {
        let is_gone = self.allocation(inside).is_none();
        let task = is_gone.then(|| self.allocator_of(inside)).flatten();
        if let Some(&Task::Allocate {
            address,
            bytes,
            owner,
        }) = task
        {
            self.finish_all();
            self.allocate_again(address, bytes, owner)?;
            self.notes.entry(address).or_default().is_reserved = true;
        }
        Ok(())
    }

    /// No bytes give a null pointer. This returns the address too.
    fn allocate_into(
        &mut self,
        out: Out<u64>,
        owner: Owner,
        bytes: usize,
        origin: Origin,
    ) -> Result<u64> {
        self.refuse_while_capturing()?;
        out.put(0)?;
        if bytes == 0 {
            return Ok(0);
        }
        let base = self.new_allocation(owner, bytes, origin)?.base;
        out.put(base).map(|()| base)
    }

    pub fn allocate(&mut self, out: Out<u64>, bytes: usize) -> Result {
        self.allocate_into(out, self.context()?, bytes, Origin::Device)?;
        Status::InvalidValue.unless(bytes > 0)
    }

    /// With no `pool`, it takes the current one of the stream's device.
    pub fn allocate_async(
        &mut self,
        out: Out<u64>,
        bytes: usize,
        pool: Option<u64>,
        stream: u64,
    ) -> Result {
        let (stream, owner) = self.stream_for_work(stream)?;
        let pool = pool.unwrap_or(self.devices[owner.device].pool);
        let owner = Owner {
            device: self.pool(pool)?.device,
            ..owner
        };
        if self.objects.captures.contains_key(&stream) {
            if bytes == 0 {
                return out.put(0);
            }
            let task = self.reserve(out, bytes, owner)?;
            self.capture(stream, task);
            return Ok(());
        }
        Status::OutOfMemory.unless(self.pool(pool)?.has_room_for(bytes as u64))?;
        let base = self.allocate_into(out, owner, bytes, Origin::Pool)?;
        if bytes > 0 {
            self.notes.entry(base).or_default().pool = pool;
            self.pool(pool)?.take(bytes as u64);
        }
        Ok(())
    }

    pub fn allocate_pitched(
        &mut self,
        out: Out<u64>,
        pitch: Out<usize>,
        [width, height]: [usize; 2],
        element: u32,
    ) -> Result {
        Status::InvalidValue.unless(matches!(element, 4 | 8 | 16))?;
        let row = width
            .checked_next_multiple_of(TEXTURE_ALIGNMENT as usize)
            .ok_or(Status::OutOfMemory)?;
        pitch.put(row)?;
        let bytes = row.saturating_mul(height);
        let base = self.allocate_into(out, self.context()?, bytes, Origin::Device)?;
        Status::InvalidValue.unless(bytes > 0)?;
        self.notes.entry(base).or_default().pitched = Some(Pitched { width, pitch: row });
        if let Some(allocation) = self.memory.find(base).filter(|_| row > width) {
            allocation.set_pitch(row);
        }
        Ok(())
    }

    pub fn allocate_managed(&mut self, out: Out<u64>, bytes: usize, flags: u32) -> Result {
        let owner = self.context()?;
        Status::InvalidValue.unless(bytes > 0 && matches!(flags, 1 | 2))?;
        self.allocate_into(out, owner, bytes, Origin::Managed)
            .map(drop)
    }

    pub fn allocate_pinned(&mut self, out: Out<u64>, bytes: usize, flags: u32) -> Result {
        let owner = self.context()?;
        Status::InvalidValue.unless(flags <= 7)?;
        self.allocate_into(out, owner, bytes, Origin::Pinned { flags })
            .map(drop)
    }

    pub fn memory_info(&mut self, free: Out<u64>, total: Out<u64>) -> Result {
        let device = self.context()?.device;
        let freeing = self
            .freeing
            .iter()
            .filter_map(|&base| self.memory.find(base))
            .filter(|found| found.owner.device == device && !found.origin.is_on_host());
        free.offer(self.free_bytes(device) + freeing.map(|found| found.len() as u64).sum::<u64>());
        total.offer(self.settings.memory);
        Ok(())
    }

    fn freeable(&self, address: u64) -> Result<Arc<Allocation>> {
        let found = self.starting_at(address, |origin| {
            matches!(origin, Origin::Device | Origin::Pool | Origin::Managed)
        });
        found.ok_or_else(|| {
            Status::InvalidValue.because(format!(
                "{address:#x} is not the start of an allocation, or was freed already"
            ))
        })
    }

    /// Waits for the work that may use it, as a real driver does.
    fn free_now(&mut self, allocation: &Allocation) -> Result {
        self.healthy(allocation.owner)?;
        self.refuse_while_capturing()?;
        if allocation.origin.is_on_host() {
            self.finish_all();
        }
        let waited = self.synchronize_context(allocation.owner.context);
        self.release(allocation.base);
        waited
    }

    /// Waits for nothing. A pool belongs to a device, so the memory's context may be gone.
    fn return_to_pool(&mut self, allocation: Arc<Allocation>) -> Result {
        if let Some(fault) = self.devices[allocation.owner.device].fault {
            return Err(fault.into());
        }
        self.refuse_while_capturing()?;
        if self.is_checking() {
            let ticket = self.queue.host_ticket(allocation.owner);
            let all = Footprint::written(&Rows::all(allocation.clone()));
            self.check_order(&ticket, &StreamWork::PlainFree, vec![all]);
        }
        self.give_back(&allocation);
        self.release(allocation.base);
        Ok(())
    }

    pub fn free(&mut self, address: u64) -> Result {
        if address == 0 {
            return Ok(());
        }
        let allocation = self.freeable(address)?;
        match allocation.origin {
            Origin::Pool => self.return_to_pool(allocation),
            _ => self.free_now(&allocation),
        }
    }

    pub fn free_async(&mut self, address: u64, stream: u64) -> Result {
        let (stream, _) = self.stream_for_work(stream)?;
        if address == 0 {
            return Ok(());
        }
        if self.objects.captures.contains_key(&stream) {
            let task = self.free_task(address)?;
            self.capture(stream, task);
            return Ok(());
        }
        self.refuse_while_capturing()?;
        self.queue_free(address, stream)
    }

    pub(super) fn free_task(&self, address: u64) -> Result<Task> {
        match self.allocator_of(address) {
            Some(&Task::Allocate { address: start, .. }) if start == address => {
                Ok(Task::Free(address))
            }
            _ => Err(Status::InvalidValue.because("a graph can free only what a graph allocated")),
        }
    }

    pub(super) fn queue_free(&mut self, address: u64, stream: u64) -> Result {
        let allocation = self.freeable(address)?;
        self.give_back(&allocation);
        self.freeing.insert(address);
        self.submit(stream, Work::Free(allocation));
        Ok(())
    }

    pub fn free_pinned(&mut self, address: u64) -> Result {
        if address == 0 {
            return Ok(());
        }
        self.free_now(
            &*self
                .starting_at(address, |origin| matches!(origin, Origin::Pinned { .. }))
                .ok_or(Status::InvalidValue)?,
        )
    }

    pub fn unregister(&mut self, address: u64) -> Result {
        Status::HostMemoryNotRegistered.unless(self.allocation(address).is_some())?;
        self.free_now(
            &*self
                .starting_at(address, |origin| *origin == Origin::Registered)
                .ok_or(Status::InvalidValue)?,
        )
    }
}

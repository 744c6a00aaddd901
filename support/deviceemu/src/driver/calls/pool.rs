//! Memory pools, and which other devices may use them. Peer access has no say in that.

use crate::driver::objects::Pool;
use crate::driver::state::{Driver, Session};
use crate::ffi::{Grant, In, MemoryPlace, Out, PoolProperties, Result, Status};
use deviceemu_core::Allocation;

/// The one `CUmemAllocationType` that a device's pool has.
const PINNED: u32 = 1;
/// The kind of a `CUmemLocation` that is a device.
const DEVICE: u32 = 1;

// Values of `CUmemAccess_flags`.
const NONE: u32 = 0;
const READ: u32 = 1;
const READ_WRITE: u32 = 3;

// Values of `CUmemPool_attribute`. Those from 1 to 3 are the policies for reuse.
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED: u32 = 5;
const MOST_RESERVED: u32 = 6;
const USED: u32 = 7;
const MOST_USED: u32 = 8;

impl Pool {
    pub fn attribute(&self, attribute: u32, out: Out<u64>) -> Result {
        out.put(match attribute {
            1..=3 => return out.cast().put(self.reuse[attribute as usize - 1]),
            RELEASE_THRESHOLD => self.release_threshold,
            RESERVED => self.reserved.now,
            MOST_RESERVED => self.reserved.most,
            USED => self.used.now,
            MOST_USED => self.used.most,
            _ => return Err(Status::InvalidValue.into()),
        })
    }

    pub fn set_attribute(&mut self, attribute: u32, value: In<u64>) -> Result {
        match attribute {
            1..=3 => self.reuse[attribute as usize - 1] = (value.cast::<i32>().get()? != 0).into(),
            RELEASE_THRESHOLD => self.release_threshold = value.get()?,
            MOST_RESERVED if value.get()? == 0 => self.reserved.most = self.reserved.now,
            MOST_USED if value.get()? == 0 => self.used.most = self.used.now,
            _ => return Err(Status::InvalidValue.into()),
        }
        Ok(())
    }

    pub(super) fn has_room_for(&self, bytes: u64) -> bool {
        let pieces = |bytes: u64| bytes.div_ceil(Self::PIECE);
        self.most_bytes == 0
            || pieces(self.used.now.saturating_add(bytes)) <= pieces(self.most_bytes)
    }

    pub(super) fn take(&mut self, bytes: u64) {
        let (used, reserved) = (&mut self.used, &mut self.reserved);
        used.now += bytes;
        used.most = used.most.max(used.now);
        reserved.now = reserved.now.max(used.now.next_multiple_of(Self::PIECE));
        reserved.most = reserved.most.max(reserved.now);
    }
}

impl Driver {
    pub fn pool(&mut self, handle: u64) -> Result<&mut Pool> {
        let found = self
            .objects
            .pools
            .iter_mut()
            .find(|pool| pool.handle == handle);
        Ok(found.ok_or(Status::InvalidValue)?)
    }

    /// The device that a pool with these properties is on.
    pub(super) fn device_for(&self, properties: PoolProperties) -> Result<usize> {
        let PoolProperties { kind, place, .. } = properties;
        Status::InvalidValue.unless(kind != 0 && place.kind != 0)?;
        if kind != PINNED || place.kind != DEVICE || properties.handle_types != 0 {
            return Err(Status::NotSupported.because(
                "the emulator does not support pools of host or managed memory, or sharing one between processes",
            ));
        }
        self.device(place.id).or(Err(Status::InvalidValue.into()))
    }

    pub fn create_pool(&mut self, out: Out<u64>, properties: PoolProperties) -> Result {
        let device = self.device_for(properties)?;
        out.require()?;
        out.put(self.objects.add_pool(device, properties.most_bytes))
    }

    /// Memory from it stays until it is freed.
    pub fn destroy_pool(&mut self, handle: u64) -> Result {
        let device = self.pool(handle)?.device;
        let device = &mut self.devices[device];
        Status::InvalidValue.unless(handle != device.default_pool)?;
        if device.pool == handle {
            device.pool = device.default_pool;
        }
        self.objects.pools.retain(|pool| pool.handle != handle);
        Ok(())
    }

    pub fn choose_pool(&mut self, device: i32, pool: u64) -> Result {
        let device = self.device(device).or(Err(Status::InvalidValue))?;
        Status::InvalidValue.unless(self.pool(pool)?.device == device)?;
        self.devices[device].pool = pool;
        Ok(())
    }

    /// Takes memory that is being freed off its pool's accounts, if it has a pool.
    pub(super) fn give_back(&mut self, allocation: &Allocation) {
        let pool = self
            .notes
            .get(&allocation.base)
            .map_or(0, |notes| notes.pool);
        if let Ok(pool) = self.pool(pool) {
            pool.used.now -= allocation.len() as u64;
        }
    }

    pub fn pool_access(&mut self, pool: u64, place: MemoryPlace) -> Result<u32> {
        let user = self.device(place.id).ok().filter(|_| place.kind == DEVICE);
        let user = user.ok_or(Status::InvalidValue)?;
        Ok(match self.pool(pool)?.users.contains(&user) {
            true => READ_WRITE,
            false => NONE,
        })
    }

    /// The device that a grant is for, and whether it opens the pool.
    fn checked_grant(&self, owner: usize, Grant { place, flags }: Grant) -> Result<(usize, bool)> {
        Status::NotSupported.unless(place.kind == DEVICE && flags != READ)?;
        Status::InvalidValue.unless(matches!(flags, NONE | READ_WRITE))?;
        let user = self.device(place.id)?;
        Status::InvalidDevice.unless(user != owner || flags == READ_WRITE)?;
        Ok((user, flags == READ_WRITE))
    }
}

impl Session {
    pub fn set_pool_access(&mut self, pool: u64, grants: In<Grant>, count: usize) -> Result {
        let owner = self.pool(pool)?.device;
        let checked = |index| self.checked_grant(owner, grants.get_at(index)?);
        let grants: Vec<_> = (0..count).map(checked).collect::<Result<_>>()?;
        // Work that is queued has the access that it was queued with.
        self.finish_all();
        for (user, is_open) in grants {
            let users = &mut self.pool(pool)?.users;
            users.retain(|&other| other != user);
            users.extend(is_open.then_some(user));
            let open = self
                .objects
                .pools
                .iter()
                .filter(|pool| pool.users.contains(&user));
            self.devices[user].open_pools = open.map(|pool| pool.device).collect();
        }
        Ok(())
    }
}

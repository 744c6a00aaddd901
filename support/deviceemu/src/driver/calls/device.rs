//! The emulated devices. Their limits are a recent GPU's; their clocks and buses are nominal.

use crate::capability::Capability;
use crate::driver::state::Driver;
use crate::ffi::{Out, Result, Status};
use crate::visible;
use deviceemu_core::limits::{
    BLOCK_SIDES, BLOCK_THREADS, CONSTANT_BYTES, GRID_SIDES, MULTIPROCESSORS, STATIC_SHARED_BYTES,
};

/// Every emulated device's name starts with this.
pub const DEVICE_NAME: &str = "deviceemu";
pub const DRIVER_VERSION: i32 = 13050;
pub const TEXTURE_ALIGNMENT: u64 = 512;
pub const TEXTURE_PITCH_ALIGNMENT: u64 = 32;
pub const TEXTURE_SIDES: [u64; 2] = [131072, 65000];
/// The most texels along each side of a 3D array, and of a layered one or a cube.
pub const VOLUME_SIDE: u64 = 16384;
pub const LAYERED_SIDES: [u64; 3] = [32768, 32768, 2048];

impl Driver {
    pub fn device(&self, ordinal: i32) -> Result<usize> {
        usize::try_from(ordinal)
            .ok()
            .filter(|&index| index < self.devices.len())
            .ok_or(Status::InvalidDevice.into())
    }

    pub fn device_name(&self, out: Out<u8>, len: i32, device: i32) -> Result {
        self.device(device)?;
        Status::InvalidValue.unless(len > 0)?;
        out.put_text(DEVICE_NAME, len as usize).map(drop)
    }

    /// The number that a device has among them all, hidden ones included.
    pub fn installed_as(&self, ordinal: i32) -> Result<usize> {
        Ok(self.settings.devices[self.device(ordinal)?])
    }

    pub fn bus_id(&self, out: Out<u8>, len: i32, device: i32) -> Result {
        let id = format!("0000:{:02X}:00.0", self.installed_as(device)?);
        out.put_text(&id, len.max(0) as usize)?;
        Status::InvalidValue.unless(len > id.len() as i32)
    }

    /// `id` is `domain:bus:device.function`, and may lack the first part or the last.
    pub fn device_on_bus(&self, id: &str) -> Result<i32> {
        let (slot, function) = id.split_once('.').unwrap_or((id, "0"));
        let (mut bus, mut others) = (None, 0);
        for (place, part) in slot.rsplit(':').chain([function]).enumerate() {
            match usize::from_str_radix(part, 16).map_err(|_| Status::InvalidValue)? {
                number if place == 1 && slot.contains(':') => bus = Some(number),
                number => others |= number,
            }
        }
        let bus = bus.ok_or(Status::InvalidValue)?;
        let found = self.settings.devices.iter().position(|&one| one == bus);
        Ok(found.filter(|_| others == 0).ok_or(Status::InvalidDevice)? as i32)
    }

    /// By the number of a `CUdevice_P2PAttribute`. All links have one rank, and allow access,
    /// atomics and arrays.
    pub fn link_attribute(&self, attribute: u32, device: i32, peer: i32) -> Result<i32> {
        Status::InvalidDevice.unless(self.device(device)? != self.device(peer)?)?;
        Status::InvalidValue.unless(matches!(attribute, 1..=5))?;
        Ok(matches!(attribute, 2..=4).into())
    }

    pub fn device_uuid(&self, device: i32) -> Result<[u8; 16]> {
        self.installed_as(device).map(visible::uuid)
    }
}

/// By the number of a `CUdevice_attribute`.
pub fn attribute(number: u32, device: usize, capability: Capability) -> Result<i32> {
    Ok(match number {
        1 => BLOCK_THREADS as i32,
        2..=4 => BLOCK_SIDES[number as usize - 2] as i32,
        5..=7 => GRID_SIDES[number as usize - 5] as i32,
        8 => STATIC_SHARED_BYTES as i32,
        9 => CONSTANT_BYTES as i32,
        10 => 32,             // WARP_SIZE
        11 => i32::MAX,       // MAX_PITCH
        12 | 82 => 65536,     // registers of a block, and of a multiprocessor
        13 | 36 => 1_000_000, // the processor's and the memory's clock, in kHz
        14 | 30 => TEXTURE_ALIGNMENT as i32,
        16 => MULTIPROCESSORS as i32,
        // The largest textures and surfaces, of each kind.
        21 | 22 | 55 | 56 | 70 => TEXTURE_SIDES[0] as i32,
        23 | 57 | 71 => TEXTURE_SIDES[1] as i32,
        24..=26 | 47..=49 | 58..=60 => VOLUME_SIDE as i32,
        27 | 28 | 42 | 45 | 46 | 52 | 53 | 61 | 63 | 64 | 66 | 67 => LAYERED_SIDES[0] as i32,
        29 | 43 | 62 | 65 => LAYERED_SIDES[2] as i32,
        54 | 68 => LAYERED_SIDES[2] as i32 / 6 * 6,
        33 => device as i32, // PCI_BUS_ID
        37 => 64,            // GLOBAL_MEMORY_BUS_WIDTH
        38 => 1 << 20,       // L2_CACHE_SIZE
        39 => capability.threads as i32,
        40 => 2, // ASYNC_ENGINE_COUNT
        51 => TEXTURE_PITCH_ALIGNMENT as i32,
        69 => 1 << 28, // MAXIMUM_TEXTURE1D_LINEAR_WIDTH
        72 => 2097120, // MAXIMUM_TEXTURE2D_LINEAR_PITCH
        75 => capability.major(),
        76 => capability.minor(),
        81 | 97 => capability.shared_bytes as i32,
        87 => 2, // SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO
        95 => 1, // COOPERATIVE_LAUNCH
        106 => capability.blocks as i32,
        127 => capability.has_tensor_maps().into(),
        // Overlap, mapping, concurrent kernels, unified addressing, priorities, managed memory and
        // concurrent use of it, registering host memory and using its pointer, and `cuMemAllocAsync`.
        15 | 19 | 31 | 41 | 78 | 83 | 89 | 91 | 99 | 115 => 1,
        // It has none of the other features.
        _ if (1..=147).contains(&number) => 0,
        _ => return Err(Status::InvalidValue.into()),
    })
}

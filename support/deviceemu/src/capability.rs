//! The compute capabilities that the emulated device can have, and the limits that go with each.

use deviceemu_core::limits::SHARED_BYTES;

#[derive(Clone, Copy)]
pub struct Capability {
    /// 86 for 8.6, as in `sm_86`.
    pub number: u32,
    /// The most shared memory that a kernel can opt in to.
    pub shared_bytes: u64,
    /// The most threads and blocks that a multiprocessor holds.
    pub threads: u32,
    pub blocks: u32,
}

const fn capability(number: u32, shared_bytes: u64, threads: u32, blocks: u32) -> Capability {
    Capability {
        number,
        shared_bytes,
        threads,
        blocks,
    }
}

impl Capability {
    pub const NEWEST: Self = capability(90, SHARED_BYTES, 2048, 32);
    pub const NAMES: &str = "7.0, 7.2, 7.5, 8.0, 8.6, 8.7, 8.9 or 9.0";

    /// One of [`Self::NAMES`].
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.trim() {
            "7.0" => capability(70, 96 << 10, 2048, 32),
            "7.2" => capability(72, 96 << 10, 2048, 32),
            "7.5" => capability(75, 64 << 10, 1024, 16),
            "8.0" => capability(80, 163 << 10, 2048, 32),
            "8.6" => capability(86, 99 << 10, 1536, 16),
            "8.7" => capability(87, 163 << 10, 1536, 16),
            "8.9" => capability(89, 99 << 10, 1536, 24),
            "9.0" => Self::NEWEST,
            _ => return None,
        })
    }

    pub fn major(self) -> i32 {
        self.number as i32 / 10
    }

    pub fn minor(self) -> i32 {
        self.number as i32 % 10
    }

    pub fn has_tensor_maps(self) -> bool {
        self.number >= 90
    }
}

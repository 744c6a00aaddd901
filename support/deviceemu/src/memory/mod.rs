//! Emulated memory: what is allocated, at which addresses, and which bytes hold a value.
//!
//! Device addresses are made up. They lie above any that the host uses, far apart from each
//! other, and are not reused, so that a stray address can be traced to the allocation it left.
//! Pinned and managed memory keep their host addresses, as they do on a GPU.

mod bytes;
mod rows;
mod space;
mod texture;
mod written;

pub use bytes::{Bytes, View};
pub use rows::Rows;
pub use space::{AddressSpace, Allocation, Origin, Owner, Stray};
pub use texture::{Addressing, Texture};
pub use written::Written;

/// What fresh memory holds: NaN as a float, -1 as an integer.
pub const POISON: u8 = 0xFF;
/// The rest of a larger allocation is left alone, so that it costs the host nothing until it is used.
const MOST_POISONED: usize = 64 << 20;

/// The generic address of shared address 0. Each window has the top 16 bits to itself.
pub const SHARED_WINDOW: u64 = 0x0004_8000_0000_0000;
/// The generic address of local address 0.
pub const LOCAL_WINDOW: u64 = 0x0005_8000_0000_0000;
/// The address of a kernel's first parameter.
pub const PARAMETER_WINDOW: u64 = 0x0006_8000_0000_0000;
/// A function pointer is this plus the function's index.
pub const FUNCTION_WINDOW: u64 = 0x0007_8000_0000_0000;

pub fn in_window(address: u64, window: u64) -> bool {
    address >> 48 == window >> 48
}

/// Shared and local addresses have 32 bits, cut into this many compartments: one for each
/// shared variable, or each depth of call. Running off one never lands in the next.
pub const COMPARTMENTS: usize = 2047;
/// The most that a compartment holds.
pub const COMPARTMENT_BYTES: u64 = 1 << 19;

pub fn compartment_base(index: usize) -> u64 {
    (index as u64 + 1) << 21
}

/// The compartment that is nearest to `address`.
pub fn compartment_of(address: u32) -> usize {
    ((address.wrapping_add(1 << 20) >> 21) as usize).wrapping_sub(1)
}

/// Some bytes, and which of them were written.
#[derive(Debug)]
pub struct Buffer {
    pub bytes: Bytes,
    pub written: Written,
}

impl Buffer {
    /// Poisoned and unwritten; `None` if the host has no room.
    pub fn fresh(len: usize) -> Option<Self> {
        let bytes = Bytes::zeroed(len)?;
        bytes.fill(0, len.min(MOST_POISONED), POISON);
        Some(Self { bytes, written: Written::none(len) })
    }

    /// Bytes that are taken to hold values, as all that the host can reach must be.
    pub fn complete(bytes: Bytes) -> Self {
        Self { written: Written::all(), bytes }
    }
}

//! The parts of the generic address space that are not global memory.

/// The generic address of shared address 0. Each window has the top 16 bits to itself.
pub const SHARED_WINDOW: u64 = 0x0004_8000_0000_0000;
/// The generic address of local address 0.
pub const LOCAL_WINDOW: u64 = 0x0005_8000_0000_0000;
/// The address of a kernel's first parameter.
pub const PARAMETER_WINDOW: u64 = 0x0006_8000_0000_0000;
/// The address of a cooperative launch's workspace, which `%envreg1` and `%envreg2` hold.
pub const GRID_WORKSPACE: u64 = 0x0008_8000_0000_0000;
/// The word in it that counts the blocks which have reached `grid.sync()`.
pub const GRID_BARRIER: u64 = GRID_WORKSPACE + 4;
/// A function pointer is this plus the function's index.
pub const FUNCTION_WINDOW: u64 = 0x0007_8000_0000_0000;

pub fn in_window(address: u64, window: u64) -> bool {
    address >> 48 == window >> 48
}

/// The local address of a kernel's own frame. Each call's frame follows its caller's.
pub const FIRST_FRAME: u64 = 1 << 21;

/// Shared addresses have 32 bits, cut into this many compartments, one for each variable.
/// Running off one never lands in the next.
pub const COMPARTMENTS: usize = 2047;
/// The most that a compartment holds, or a frame.
pub const COMPARTMENT_BYTES: u64 = 1 << 19;

/// A descriptor of `wgmma` keeps only what is left of a shared address after dividing by this.
pub const DESCRIBED_BYTES: u64 = 1 << 18;

pub fn compartment_base(index: usize) -> u64 {
    (index as u64 + 1) << 21
}

/// The compartment that is nearest to `address`.
pub fn compartment_of(address: u32) -> usize {
    ((address.wrapping_add(1 << 20) >> 21) as usize).wrapping_sub(1)
}

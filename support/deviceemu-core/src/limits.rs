//! What the emulated device can hold. These are a recent GPU's limits.

/// The multiprocessors that a kernel sees.
pub const MULTIPROCESSORS: u32 = 8;
/// The most threads in a block.
pub const BLOCK_THREADS: u32 = 1024;
/// The longest sides of a block.
pub const BLOCK_SIDES: [u32; 3] = [1024, 1024, 64];
/// The longest sides of a grid.
pub const GRID_SIDES: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// The most static shared memory that a kernel may declare, and all that it gets without opting in.
pub const STATIC_SHARED_BYTES: u64 = 48 << 10;
/// The most shared memory that a kernel can opt in to.
pub const SHARED_BYTES: u64 = 227 << 10;
/// The most constant memory in a module.
pub const CONSTANT_BYTES: u64 = 64 << 10;
/// The bytes of a thread's stack, until the program asks for another size.
pub const DEFAULT_STACK_BYTES: u64 = 1 << 10;
/// The most that it can have.
pub const STACK_BYTES: u64 = 512 << 10;
/// The bytes that a context's kernels can have from `malloc`, until the program asks for another size.
pub const DEFAULT_HEAP_BYTES: u64 = 8 << 20;
/// How many launches from kernels can be unfinished at once, likewise.
pub const DEFAULT_PENDING_LAUNCHES: u64 = 2048;

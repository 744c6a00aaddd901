//! The things that a program holds handles to.

use super::work::{KernelCall, Work};
use crate::ffi::{ArrayShape, Status};
use crate::streams::{Clock, Epoch};
use deviceemu_core::memory::Owner;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// By handle. No handle is used twice, so a stale one is always refused.
#[derive(Default)]
pub struct Objects {
    handles_made: u64,
    pub contexts: HashMap<u64, Context>,
    pub modules: HashMap<u64, Module>,
    pub kernels: HashMap<u64, Kernel>,
    pub links: HashMap<u64, Link>,
    pub events: HashMap<u64, Event>,
    pub arrays: HashMap<u64, Array>,
    pub graphs: HashMap<u64, Arc<[Step]>>,
    pub executables: HashMap<u64, Executable>,
    /// By the handle of the stream that is capturing.
    pub captures: HashMap<u64, Capture>,
}

impl Objects {
    pub fn new_handle(&mut self) -> u64 {
        self.handles_made += 1;
        0x1000 + 16 * self.handles_made
    }
}

pub struct Device {
    /// The primary context's handle, which stays the same from one life of it to the next.
    pub primary: u64,
    pub retained: u32,
    pub primary_flags: u32,
    /// After a fault that hardware would see too, no context on the device works again.
    pub fault: Option<Status>,
    pub used_bytes: u64,
    /// The handle of the pool that `cuMemAllocAsync` draws on.
    pub pool: u64,
    /// The devices whose pools its kernels may use.
    pub open_pools: Vec<usize>,
}

impl Device {
    pub fn new(ordinal: usize, objects: &mut Objects) -> Self {
        Self {
            primary: objects.new_handle(),
            pool: objects.new_handle(),
            open_pools: vec![ordinal],
            retained: 0,
            primary_flags: 0,
            fault: None,
            used_bytes: 0,
        }
    }
}

pub struct Context {
    pub device: usize,
    pub flags: u32,
    pub cache_preference: u32,
    /// By [`Limit`].
    pub limits: [u64; 7],
    /// Once a kernel has printed, the size of the buffer for that is fixed.
    pub has_printed: bool,
    /// A finding that a GPU would have let pass. It ends with the context.
    pub fault: Option<Status>,
    /// The devices whose memory its kernels may use.
    pub peers: HashSet<usize>,
    pub legacy_stream: u64,
    pub per_thread_streams: HashMap<u64, u64>,
}

impl Context {
    pub fn limit(&self, limit: Limit) -> u64 {
        self.limits[limit as usize]
    }
}

/// The values of `CUlimit` that a program can set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Stack,
    Printf,
    Heap,
    SyncDepth,
    PendingLaunches,
    FetchGranularity,
    PersistingCache,
}

pub struct Module {
    pub owner: Owner,
    pub code: deviceemu_core::Module,
    /// The handles given out so far, by the kernels' names.
    pub kernels: HashMap<String, u64>,
}

/// A `CUlinkState`.
pub struct Link {
    pub linker: deviceemu_core::Linker,
    pub logs: crate::ffi::JitLogs,
    /// What it has made, which the program may use until it destroys this.
    pub images: Vec<String>,
}

pub struct Kernel {
    pub owner: Owner,
    pub code: deviceemu_core::Kernel,
    /// Its module's `.target`.
    pub target: u32,
    /// The share of the cache that it asks to have as shared memory, which is only remembered.
    pub carve_out: i32,
}

#[derive(Clone)]
pub struct Event {
    pub owner: Owner,
    pub timed: bool,
    /// The work that came before its last record, if it has been recorded outside a capture.
    pub clock: Option<Clock>,
    pub time: Option<Arc<OnceLock<Instant>>>,
    /// The `id` of the capture that it was last recorded in.
    pub captured_in: Option<u64>,
}

/// An array is device memory whose address serves as its handle.
pub struct Array {
    pub shape: ArrayShape,
    pub pitch: usize,
}

/// What is known of an allocation besides its bytes.
#[derive(Default)]
pub struct Notes {
    pub pitched: Option<Pitched>,
    /// The flags that `cuMemHostRegister` was given.
    pub flags: u32,
    /// The last launch with an argument that pointed into it.
    pub last_launch: Option<Arc<KernelCall>>,
    /// Such launches have stored numbers of different sizes, as a struct's fields may be.
    pub has_mixed_stores: bool,
}

/// The rows of memory from `cuMemAllocPitch`, in bytes.
#[derive(Clone, Copy)]
pub struct Pitched {
    pub width: usize,
    pub pitch: usize,
}

/// A stream's work, being collected into a graph.
pub struct Capture {
    pub id: u64,
    pub owner: Owner,
    pub mode: CaptureMode,
    /// The host thread that began it.
    pub thread: u64,
    pub steps: Vec<Step>,
    /// A call that it does not allow has been made, so it will give no graph.
    pub spoiled: bool,
}

/// Which threads a capture keeps from making calls that it could not replay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaptureMode {
    Global,
    ThreadLocal,
    Relaxed,
}

/// A part of a graph. The numbers are the handles of events outside it.
#[derive(Clone)]
pub enum Step {
    Work(Work),
    Record(u64),
    Wait(u64),
}

/// A graph that can be launched.
pub struct Executable {
    pub steps: Arc<[Step]>,
    /// Each launch of it follows the one before, whatever their streams.
    pub last_launch: Clock,
}

/// A host function that has been queued, and has not returned.
#[derive(Clone)]
pub struct HostCall {
    pub epoch: Epoch,
    pub follows: Clock,
    pub owner: Owner,
    /// The thread that queues them has given up waiting for it.
    pub is_slow: bool,
}

/// A stream's last launch, or if it has none, its last download. Other work has no results to lose.
pub struct Unfinished {
    pub epoch: Epoch,
    pub launch: Option<Arc<KernelCall>>,
}

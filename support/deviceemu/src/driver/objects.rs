//! The things that a program holds handles to.

use super::graph::{Executable, Graph, Node, Task};
use super::work::KernelCall;
use crate::capability::Capability;
use crate::ffi::{ArrayShape, Resource, Sampler, Status};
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
    pub pools: Vec<Pool>,
    pub arrays: HashMap<u64, ArrayShape>,
    /// What each texture was made from, and each surface, which has no sampler.
    pub views: HashMap<u64, (Resource, Option<Sampler>)>,
    pub graphs: HashMap<u64, Graph>,
    pub nodes: HashMap<u64, Node>,
    pub executables: HashMap<u64, Executable>,
    /// By the handle of the stream that is capturing.
    pub captures: HashMap<u64, Capture>,
}

impl Objects {
    pub fn new_handle(&mut self) -> u64 {
        self.handles_made += 1;
        0x1000 + 16 * self.handles_made
    }

    pub fn add_graph(&mut self) -> u64 {
        let handle = self.new_handle();
        self.graphs.insert(handle, Graph::default());
        handle
    }

    pub fn add_node(&mut self, graph: u64, task: Task, after: Vec<u64>) -> u64 {
        let handle = self.new_handle();
        self.graphs.entry(graph).or_default().nodes.push(handle);
        let node = Node {
            graph,
            task,
            after,
            original: 0,
            lent: Vec::new(),
        };
        self.nodes.insert(handle, node);
        handle
    }

    pub fn add_pool(&mut self, device: usize, most_bytes: u64) -> u64 {
        let handle = self.new_handle();
        self.pools.push(Pool {
            handle,
            device,
            users: vec![device],
            most_bytes,
            reuse: [1; 3],
            ..Pool::default()
        });
        handle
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
    pub default_pool: u64,
    /// The devices that have a pool which its kernels may use.
    pub open_pools: Vec<usize>,
}

impl Device {
    pub fn new(ordinal: usize, objects: &mut Objects) -> Self {
        let pool = objects.add_pool(ordinal, 0);
        Self {
            primary: objects.new_handle(),
            pool,
            default_pool: pool,
            open_pools: vec![ordinal],
            retained: 0,
            primary_flags: 0,
            fault: None,
            used_bytes: 0,
        }
    }
}

/// A memory pool. It holds no memory here, and only keeps a real one's accounts.
#[derive(Default)]
pub struct Pool {
    pub handle: u64,
    pub device: usize,
    /// The devices whose kernels may use it.
    pub users: Vec<usize>,
    /// Its limit, or 0.
    pub most_bytes: u64,
    /// The three policies for reusing freed memory.
    pub reuse: [i32; 3],
    /// How much it keeps when the host synchronises.
    pub release_threshold: u64,
    pub reserved: Gauge,
    pub used: Gauge,
}

/// A count of bytes, and the most that it has been.
#[derive(Default)]
pub struct Gauge {
    pub now: u64,
    pub most: u64,
}

impl Pool {
    /// A pool reserves memory in pieces of this size.
    pub const PIECE: u64 = 32 << 20;

    pub fn trim_to(&mut self, bytes: u64) {
        let kept = self.reserved.now.min(bytes.max(self.used.now));
        self.reserved.now = kept.next_multiple_of(Self::PIECE);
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
    /// Its name, and a zero.
    pub c_name: String,
    /// Its module's `.target`.
    pub target: u32,
    /// The share of the cache that it asks to have as shared memory, which is only remembered.
    pub capability: Capability,
    pub carve_out: i32,
}

#[derive(Clone)]
pub struct Event {
    pub owner: Owner,
    pub timed: bool,
    /// The work that came before its last record, if it has been recorded outside a capture.
    pub clock: Option<Clock>,
    pub time: Option<Arc<OnceLock<Instant>>>,
    /// The `id` of the capture that it was last recorded in, and the nodes that it then followed.
    pub captured_in: Option<u64>,
    pub captured_after: Vec<u64>,
}

/// What is known of an allocation besides its bytes.
#[derive(Default)]
pub struct Notes {
    pub pitched: Option<Pitched>,
    /// The flags that `cuMemHostRegister` was given.
    pub flags: u32,
    /// The handle of the pool that it came from. A graph's memory has none.
    pub pool: u64,
    /// It only keeps an address for a graph that has yet to be launched.
    pub is_reserved: bool,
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

/// One stream's part in collecting work into a graph. The streams of one capture share its `id`.
#[derive(Clone)]
pub struct Capture {
    pub id: u64,
    pub owner: Owner,
    pub mode: CaptureMode,
    /// The host thread that began it.
    pub thread: u64,
    /// The stream that it began in, and must end in.
    pub origin: u64,
    pub graph: u64,
    /// The program gave it that graph.
    pub borrows_graph: bool,
    /// The nodes that this stream's next one will depend on.
    pub after: Vec<u64>,
    /// Those nodes as the program last asked for them, and then their edges' data.
    pub lent: Vec<u64>,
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

//! What a kernel asks the device runtime to do after it, and the streams that put that in order.

use crate::check::LaunchPoint;
use crate::decode::Site;
use crate::finding::Refusal;
use crate::memory::{Allocation, Rows};
use crate::shape::Shape;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

// The streams that need no creating, after the null one.
pub const LEGACY_STREAM: u64 = 1;
pub const PER_THREAD_STREAM: u64 = 2;
pub const TAIL_STREAM: u64 = 3;
pub const FIRE_AND_FORGET_STREAM: u64 = 4;

/// What each child counts for against the budget, so that endless launching ends.
pub const CHILD_STEPS: u64 = 1 << 14;

/// A launch, a copy or a memset from a kernel.
pub struct Child {
    pub work: ChildWork,
    /// The call that asked for it.
    pub site: Site,
    pub order: Order,
}

pub enum ChildWork {
    /// The `kernel` is an index among the parent's module's functions.
    Launch {
        kernel: usize,
        shape: Shape,
        parameters: Arc<Allocation>,
    },
    Copy {
        to: Rows,
        from: Rows,
    },
    Fill {
        to: Rows,
        byte: u8,
    },
}

/// For each stream, the number of the last child in it that some point follows.
pub type Clock = HashMap<u64, usize>;

/// What a child follows.
pub struct Order {
    pub stream: u64,
    /// Its place among its parent's children, from 1.
    pub number: usize,
    pub clock: Clock,
    /// There is none with the checks off.
    pub point: Option<LaunchPoint>,
}

impl Order {
    /// Whether it follows its parent, and all that one's other children.
    pub fn is_tail(&self) -> bool {
        self.stream == TAIL_STREAM
    }

    /// Whether it starts only when an `earlier` child of the same parent is complete.
    pub fn follows(&self, earlier: &Self) -> bool {
        self.clock.get(&earlier.stream) >= Some(&earlier.number)
    }
}

/// A thread, by its block and its number in that.
type Thread = (u64, u32);

/// What the device runtime keeps for one grid.
#[derive(Default)]
pub struct Runtime {
    pub children: Vec<Child>,
    /// By the handle of a stream or an event, what it follows.
    pub clocks: HashMap<u64, Clock>,
    pub handles: u64,
    /// The threads that have queued a child which is no tail launch, and the number of tail launches.
    pub launchers: HashSet<Thread>,
    pub tails: usize,
    /// By the address of a buffer for arguments, the function and the shape that it is for.
    pub prepared: HashMap<u64, (u64, Shape)>,
    /// Each thread's last error, and its first refused launch since it asked for that.
    pub errors: HashMap<Thread, u64>,
    pub unchecked: BTreeMap<Thread, (Site, Refusal)>,
    /// The addresses of the texts that it has given out.
    pub texts: HashMap<&'static str, u64>,
}

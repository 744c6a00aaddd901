//! What an instruction means to the memory model: what it can race with, and what it orders.

/// The threads that an atomic or a fence deals with. The system's scope counts as the device's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Block,
    Device,
}

/// Accesses, by what they conflict with. Those with a scope are what PTX calls *strong*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Write,
    Read,
    /// `__ldg` or a texture. It goes through a cache that nothing in the kernel refreshes.
    CachedRead,
    VolatileWrite,
    /// A volatile read that is no poll, or the first guess of a compare-and-swap.
    VolatileRead,
    /// An atomic load, or a volatile one that polls its word.
    Poll(Scope),
    /// What raises, takes or watches a flag: an atomic store, a volatile one to a word that is polled,
    /// an exchange, a compare-and-swap, or an atomic that changes nothing.
    Signal(Scope),
    /// Any other atomic, such as an addition.
    Update(Scope),
}

/// Between which threads two accesses to a byte race, if nothing orders them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict {
    Never,
    BetweenBlocks,
    Always,
}

impl Class {
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::Write | Self::VolatileWrite | Self::Signal(_) | Self::Update(_)
        )
    }

    /// Neither volatile nor atomic.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Write | Self::Read | Self::CachedRead)
    }

    pub fn is_volatile(self) -> bool {
        matches!(self, Self::VolatileWrite | Self::VolatileRead)
    }

    pub fn scope(self) -> Scope {
        match self {
            Self::Poll(scope) | Self::Signal(scope) | Self::Update(scope) => scope,
            _ => Scope::Device,
        }
    }

    /// PTX lets two strong accesses meet if each one's scope includes the other's thread, and
    /// counts `volatile` as strong. We grant that only to a flag. Volatile *data* races as plain
    /// data does, or else code that trusts a warp to run in lockstep would pass.
    pub fn conflict(self, other: Self) -> Conflict {
        let is_data = |one: Self, other: Self| {
            one == Self::VolatileWrite && (other.is_volatile() || matches!(other, Self::Update(_)))
        };
        if !self.writes() && !other.writes() {
            Conflict::Never
        } else if self.is_plain()
            || other.is_plain()
            || is_data(self, other)
            || is_data(other, self)
        {
            Conflict::Always
        } else if self.scope().min(other.scope()) == Scope::Block {
            Conflict::BetweenBlocks
        } else {
            Conflict::Never
        }
    }
}

/// The order that a fence or an access makes. With neither, an atomic is *relaxed*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ordering {
    pub acquires: bool,
    pub releases: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Fence {
    pub scope: Scope,
    pub ordering: Ordering,
}

/// What the code around an access does with it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Role {
    /// It is volatile or atomic, and what it reads decides a branch.
    pub steers: bool,
    /// It is an atomic that changes nothing, such as `atomicAdd(flag, 0)`.
    pub only_watches: bool,
    /// A number for its address, if it loads or stores that in order to update it, as `counts[i]++` does.
    pub updated: Option<u64>,
}

/// The ways in which a kernel orders its threads, besides barriers of a whole block or warp.
#[derive(Clone, Copy, Debug, Default)]
pub struct Synchronisation {
    /// It has a fence, an acquire, a release or a poll.
    pub flags: bool,
    /// One of those is for a block only.
    pub block_scope: bool,
    /// It has a named barrier, an mbarrier, or a `__syncwarp` that may leave lanes out.
    pub partial_barriers: bool,
    /// It starts work on shared memory that goes on by itself.
    pub asynchronous: bool,
}

impl Synchronisation {
    /// Takes in a fence, or an access that may be one side of a flag.
    pub(super) fn add_flag(&mut self, scope: Scope) {
        self.flags = true;
        self.block_scope |= scope == Scope::Block;
    }

    pub(super) fn add(&mut self, other: Self) {
        self.flags |= other.flags;
        self.block_scope |= other.block_scope;
        self.partial_barriers |= other.partial_barriers;
        self.asynchronous |= other.asynchronous;
    }
}

//! A decoded module: all that the executor needs, and no text to look at again.

use super::ordering::{Class, Fence, Ordering, Role, Synchronisation};
use super::site::{Site, Sites};
use super::symbols::RESERVED;
use super::watch::{Computation, Watch, Watches};
use super::{Expressions, FrameLayout, NamedAccess, Offload, Service};
use crate::arith::{Atomic, Formula};
use crate::memory::Boundary;
use crate::ptx::{self, Space, Type};
use crate::registers::{Compute, Slot};
use std::collections::BTreeSet;

pub struct Program {
    pub functions: Vec<Function>,
    /// A variable's index is its compartment. The first stands for all dynamic shared memory.
    pub shared: Vec<SharedVariable>,
    /// The names of the `extern __shared__` arrays.
    pub dynamic_names: Vec<String>,
    pub sites: Sites,
}

pub const DYNAMIC_SHARED: usize = 0;

pub struct SharedVariable {
    pub name: String,
    pub bytes: u64,
    /// Its shared address, which is at or near the start of its compartment.
    pub address: u64,
}

impl SharedVariable {
    /// Whether it is the card's own, and no part of what the kernel declares.
    pub fn is_reserved(&self) -> bool {
        self.name == RESERVED
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub offset: u32,
    pub bytes: u32,
}

/// The two parts of a call's own memory.
pub const LOCALS: usize = 0;
pub const ARGUMENTS: usize = 1;

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub most_threads: Option<u64>,
    pub required_block: Option<[u32; 3]>,
    /// Set if it uses something that the emulator lacks. It then has no blocks.
    pub unsupported: Option<ptx::Error>,
    /// In a kernel's parameter block, or in a function's [`ARGUMENTS`].
    pub parameters: Vec<Span>,
    pub results: Vec<Span>,
    /// Each thread's bytes of [`LOCALS`] and of [`ARGUMENTS`].
    pub frame_bytes: [u32; 2],
    pub frame: FrameLayout,
    /// The least that one call of it takes from a card's stack.
    pub stack_bytes: u64,
    pub rows: u32,
    pub predicates: u32,
    /// Registers that hold a value before the first instruction, and are never written.
    pub presets: Vec<(Slot, Preset)>,
    /// The registers that may be read before they are written.
    pub watches: Watches,
    /// The entry comes first, and a loop's blocks come before whatever follows the loop.
    pub blocks: Vec<Block>,
    pub shared: BTreeSet<usize>,
    /// The 8-byte words of a kernel's parameters that its writes to global memory go through,
    /// one bit each; `None` if that cannot be told.
    pub written_through: Option<u64>,
    pub synchronisation: Synchronisation,
    /// It calls `malloc`, `free` or the device runtime.
    pub uses_heap: bool,
    pub expressions: Expressions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preset {
    Constant(u64),
    Parameter { offset: u32, ty: Type },
    Special(Special),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    /// Bits for the lanes below this one, for itself, and for those above.
    LaneMask([bool; 3]),
    Multiprocessor,
    Multiprocessors,
    DynamicShared,
    /// The half of the grid's workspace's address that starts at this bit, or 0 if there is none.
    Workspace(u32),
    /// The local address of this call's [`LOCALS`] or [`ARGUMENTS`].
    Frame(usize),
}

pub struct Block {
    pub ops: Vec<Op>,
    pub exit: Exit,
    /// The PTX instructions that it was made from.
    pub instructions: Vec<Site>,
    /// Those that do floating-point arithmetic, and how many operations each is for a lane.
    pub arithmetic: Vec<(Site, u32)>,
    /// The site of the exit.
    pub site: Site,
    /// What running it takes from the budget.
    pub cost: u32,
    /// It reads a register that is written in several places.
    pub reads_merged_value: bool,
    /// A barrier, a warp-wide instruction or a call may follow it.
    pub precedes_sync: bool,
    /// The registers that it reads or writes.
    pub touches: Watch,
}

pub enum Op {
    Compute(Compute, Box<Computation>),
    /// An integer `div` or `rem` whose divisor may be zero.
    Divide(Compute, Box<Computation>),
    Access(Box<Access>),
    Named(Box<NamedAccess>),
    Sample(Box<Sample>),
    Offload(Box<Offload>),
    Fence(Fence),
    Clock(Slot),
    /// A call of a function that the driver supplies.
    Builtin(Box<Builtin>),
}

pub struct Access {
    pub site: Site,
    pub space: Space,
    pub base: Slot,
    pub offset: i64,
    /// The type of one element.
    pub ty: Type,
    pub class: Class,
    pub ordering: Ordering,
    pub role: Role,
    pub action: Action,
}

pub enum Action {
    Load(Vec<(Option<Slot>, Demand)>),
    Store(Vec<Slot>),
    /// `result` is `None` where nothing reads it.
    Update {
        atomic: Atomic,
        operands: [Slot; 2],
        result: Option<Slot>,
        /// It adds a literal 1 to a 32-bit integer, and has no `result`.
        only_counts: bool,
    },
}

/// How much it matters that a loaded element was never written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    Unused,
    /// It is loaded only to have a bit field set in it, and stored back.
    Spliced,
    /// It is only stored again, beside its neighbours: it may be a struct's padding.
    Copied,
    /// It is moved on whole, or cut up: some of its bytes may not matter.
    Partly,
    Used,
}

/// A use of a texture or a surface.
pub struct Sample {
    pub site: Site,
    pub texture: Slot,
    /// The layer if there is one, and then one to three coordinates.
    pub coordinates: Vec<Slot>,
    pub is_layered: bool,
    pub fetch: Fetch,
    pub results: Vec<Option<Slot>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fetch {
    /// The texels round a place, blended if the texture says so.
    Filtered,
    /// The same, with a direction for the place.
    Cube,
    /// The coordinates are whole numbers: `tex1Dfetch`.
    ByIndex,
    /// This channel of the four texels round a place.
    Gather(usize),
    /// Only the address of so many bytes of a surface, and whether they are inside it.
    Address(u64, Boundary),
}

pub struct Builtin {
    pub site: Site,
    pub service: Service,
    /// The null stream is the thread's own, and not its block's.
    pub has_own_stream: bool,
    pub arguments: Vec<Span>,
    pub result: Option<Span>,
}

/// How a block ends. The numbers are blocks of the same function.
pub enum Exit {
    Jump(u32),
    Branch {
        condition: Slot,
        then: u32,
        otherwise: u32,
    },
    Switch {
        index: Slot,
        targets: Vec<u32>,
    },
    Call(Box<Call>, u32),
    Barrier(Barrier, u32),
    Collective(Box<Collective>, u32),
    Return,
    /// The thread ends, however deep in calls it is.
    Finish,
    Trap,
}

pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Span>,
    pub results: Vec<Span>,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Direct(usize),
    Pointer(Slot),
}

pub struct Barrier {
    pub number: Slot,
    /// How many threads meet at it, if not the whole block.
    pub threads: Option<Slot>,
    /// False for `bar.arrive`.
    pub waits: bool,
    /// Every thread must be at this very instruction.
    pub aligned: bool,
    /// It is the warpgroup's own, has no number, and orders no accesses.
    pub is_warpgroups: bool,
    /// What to make of each thread's predicate, and where the answer goes.
    pub tally: Option<(Tally, Slot, Slot)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tally {
    Count,
    All,
    Any,
}

/// An instruction that the lanes named by a mask carry out together.
pub struct Collective {
    pub kind: Exchange,
    pub members: Slot,
    pub operands: Vec<Slot>,
    pub result: Option<Slot>,
    pub flag: Option<Slot>,
    /// How `redux` combines two values.
    pub reduce: Option<Formula>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exchange {
    Sync,
    ShuffleUp,
    ShuffleDown,
    ShuffleButterfly,
    ShuffleIndex,
    VoteAll,
    VoteAny,
    VoteUniform,
    Ballot,
    MatchAny,
    MatchAll,
    Reduce,
}

impl Exit {
    pub fn successors(&self) -> Vec<u32> {
        match self {
            Self::Jump(next)
            | Self::Call(_, next)
            | Self::Barrier(_, next)
            | Self::Collective(_, next) => vec![*next],
            Self::Branch {
                then, otherwise, ..
            } => vec![*then, *otherwise],
            Self::Switch { targets, .. } => targets.clone(),
            Self::Return | Self::Finish | Self::Trap => Vec::new(),
        }
    }

    pub fn renumber(&mut self, new: &[u32]) {
        let renumber = |block: &mut u32| *block = new[*block as usize];
        match self {
            Self::Jump(next)
            | Self::Call(_, next)
            | Self::Barrier(_, next)
            | Self::Collective(_, next) => renumber(next),
            Self::Branch {
                then, otherwise, ..
            } => [then, otherwise].into_iter().for_each(renumber),
            Self::Switch { targets, .. } => targets.iter_mut().for_each(renumber),
            Self::Return | Self::Finish | Self::Trap => {}
        }
    }

    /// Whether threads may have to wait for each other here.
    pub fn is_sync_point(&self) -> bool {
        matches!(
            self,
            Self::Call(..) | Self::Barrier(..) | Self::Collective(..)
        )
    }
}

impl Function {
    /// Its name and launch limits, with no code yet.
    pub fn named_as(source: &ptx::Function) -> Self {
        let ptx::Function {
            is_kernel,
            most_threads,
            required_block,
            ..
        } = *source;
        Self {
            name: source.name.into(),
            is_kernel,
            most_threads,
            required_block,
            ..Self::default()
        }
    }

    /// The blocks that can be reached from `start` without coming back through `avoid`.
    pub fn reachable_blocks(&self, start: Vec<u32>, avoid: u32) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.blocks.len()], start);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block as usize], true) && block != avoid {
                pending.extend(self.blocks[block as usize].exit.successors());
            }
        }
        reached
    }

    pub fn unsupported(source: &ptx::Function, error: ptx::Error) -> Self {
        Self {
            unsupported: Some(error),
            ..Self::named_as(source)
        }
    }
}

/// What a kernel needs, with all that it may call.
#[derive(Default)]
pub struct Needs {
    pub shared: BTreeSet<usize>,
    pub static_shared: u64,
    pub synchronisation: Synchronisation,
    /// It looks for a cooperative launch's workspace, as `this_grid()` does.
    pub uses_workspace: bool,
    pub uses_heap: bool,
    /// The first thing that the emulator lacks.
    pub unsupported: Option<ptx::Error>,
}

impl Program {
    pub fn needs(&self, kernel: usize) -> Needs {
        let mut needs = Needs::default();
        let (mut seen, mut pending, mut by_pointer) =
            (BTreeSet::from([kernel]), vec![kernel], false);
        while let Some(index) = pending.pop() {
            let function = &self.functions[index];
            needs.unsupported = needs.unsupported.or(function.unsupported.clone());
            needs.shared.extend(&function.shared);
            needs.uses_heap |= function.uses_heap;
            needs.uses_workspace |= (function.presets.iter())
                .any(|(_, preset)| matches!(preset, Preset::Special(Special::Workspace(_))));
            needs.synchronisation.add(function.synchronisation);
            for block in &function.blocks {
                let Exit::Call(call, _) = &block.exit else {
                    continue;
                };
                match call.callee {
                    Callee::Direct(callee) => pending.extend(seen.insert(callee).then_some(callee)),
                    // A pointer may lead to any function. If that one is unsupported, the call fails.
                    Callee::Pointer(_) if !std::mem::replace(&mut by_pointer, true) => {
                        let callable = |&i: &usize| {
                            !self.functions[i].is_kernel && self.functions[i].unsupported.is_none()
                        };
                        pending.extend(
                            (0..self.functions.len())
                                .filter(callable)
                                .filter(|&i| seen.insert(i)),
                        );
                    }
                    Callee::Pointer(_) => {}
                }
            }
        }
        needs.static_shared = needs
            .shared
            .iter()
            .map(|&index| &self.shared[index])
            .filter(|variable| !variable.is_reserved())
            .map(|variable| variable.bytes)
            .sum();
        needs
    }
}

impl Op {
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Access(access) => Some(access),
            _ => None,
        }
    }

    pub fn reads_memory(&self) -> bool {
        match self {
            Self::Access(access) => !matches!(access.action, Action::Store(_)),
            Self::Sample(_) => true,
            _ => false,
        }
    }
}

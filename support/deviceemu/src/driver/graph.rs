//! What a graph is made of: nodes, each with a task and the nodes that it depends on.

use super::work::KernelCall;
use crate::ffi::{Copy3D, HostNode, Memset};
use crate::streams::Clock;
use deviceemu_core::memory::Owner;
use std::sync::Arc;

/// What a node does. A copy and a memset find their memory anew at each launch.
#[derive(Clone)]
pub enum Task {
    Kernel(Arc<KernelCall>),
    Copy(Copy3D),
    Fill(Memset),
    Host(HostNode),
    /// The handle of a graph that the node owns.
    Child(u64),
    Empty,
    /// These two have an event's handle.
    Wait(u64),
    Record(u64),
    /// Each launch gets fresh memory, at the same address.
    Allocate {
        address: u64,
        bytes: usize,
        owner: Owner,
    },
    Free(u64),
}

impl Task {
    /// Its `CUgraphNodeType`, and a name for that.
    pub fn kind(&self) -> (u32, &'static str) {
        match self {
            Self::Kernel(_) => (0, "kernel"),
            Self::Copy(_) => (1, "copy"),
            Self::Fill(_) => (2, "memset"),
            Self::Host(_) => (3, "host function"),
            Self::Child(_) => (4, "graph"),
            Self::Empty => (5, "empty"),
            Self::Wait(_) => (6, "wait"),
            Self::Record(_) => (7, "record"),
            Self::Allocate { .. } => (10, "allocate"),
            Self::Free(_) => (11, "free"),
        }
    }
}

#[derive(Default)]
pub struct Graph {
    /// Their handles, which rise.
    pub nodes: Vec<u64>,
    /// A node owns it, so the program may not destroy it.
    pub is_child: bool,
}

pub struct Node {
    pub graph: u64,
    pub task: Task,
    /// The nodes that it depends on.
    pub after: Vec<u64>,
    /// The node that it is a clone of, or 0.
    pub original: u64,
    /// A kernel's arguments, and then a pointer to each, once the program has asked for them.
    pub lent: Vec<u64>,
}

/// A node of a graph that can be launched. It comes later than the steps that it is `after`.
#[derive(Clone)]
pub struct Step {
    pub node: u64,
    pub task: Task,
    pub after: Vec<usize>,
    /// The steps of a child graph.
    pub inner: Vec<Step>,
    pub is_enabled: bool,
}

/// A graph that can be launched. Later changes to its nodes do not reach it.
pub struct Executable {
    pub steps: Vec<Step>,
    pub flags: u64,
    /// Each launch of it follows the one before, whatever their streams.
    pub last_launch: Clock,
}

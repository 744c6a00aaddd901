//! A node's parameters: making its task from them, and giving them back.

use crate::driver::graph::Task;
use crate::driver::state::{Driver, Session};
use crate::ffi::{AllocationNode, Copy3D, HostNode, In, KernelNode, Memset, Out, Result, Status};
use deviceemu_core::memory::Owner;
use deviceemu_core::Shape;
use std::mem::offset_of;
use std::sync::Arc;

/// A node's parameters, as a call gives them or asks for them.
#[derive(Clone, Copy)]
pub enum Given {
    Kernel(In<KernelNode>),
    Copy(In<Copy3D>),
    Fill(In<Memset>),
    Host(In<HostNode>),
    Child(u64),
    Empty,
    Wait(u64),
    Record(u64),
    Allocate(In<AllocationNode>),
    Free(u64),
}

impl Given {
    /// From a `CUgraphNodeParams`: a type, and 16 bytes on, the parameters of that type.
    pub fn tagged(tagged: In<u32>) -> Result<Self> {
        let inner = tagged.field::<u64>(16);
        Ok(match tagged.get()? {
            0 => Self::Kernel(inner.cast()),
            1 => Self::Copy(inner.field(16)),
            2 => Self::Fill(inner.cast()),
            3 => Self::Host(inner.cast()),
            4 => Self::Child(inner.get()?),
            5 => Self::Empty,
            6 => Self::Wait(inner.get()?),
            7 => Self::Record(inner.get()?),
            10 => Self::Allocate(inner.cast()),
            11 => Self::Free(inner.get()?),
            8 | 9 | 12 | 13 => {
                let reason = "the emulator does not support conditional, semaphore or batch nodes";
                return Err(Status::NotSupported.because(reason));
            }
            _ => return Err(Status::InvalidValue.into()),
        })
    }

    /// A node keeps its type, and one that allocates or frees cannot be changed at all.
    fn can_replace(self, task: &Task) -> bool {
        matches!(
            (self, task),
            (Self::Kernel(_), Task::Kernel(_))
                | (Self::Copy(_), Task::Copy(_))
                | (Self::Fill(_), Task::Fill(_))
                | (Self::Host(_), Task::Host(_))
                | (Self::Child(_), Task::Child(_))
                | (Self::Wait(_), Task::Wait(_))
                | (Self::Record(_), Task::Record(_))
        )
    }
}

impl Driver {
    pub fn parameters(&mut self, node: u64, wanted: Given) -> Result {
        let node = self.node(node)?;
        match (wanted, &node.task) {
            (Given::Copy(out), Task::Copy(copy)) => out.as_out().put(*copy),
            (Given::Fill(out), Task::Fill(memset)) => out.as_out().put(*memset),
            (Given::Host(out), Task::Host(host)) => out.as_out().put(*host),
            (Given::Kernel(out), Task::Kernel(call)) => {
                let (lent, shape) = (&mut node.lent, call.launch.shape());
                let sizes = call.launch.kernel().parameters().map(|span| span.len());
                // What was lent before stays where it is, for the program may still hold it.
                lent.clear();
                lent.reserve(call.words.len() + sizes.len());
                lent.extend(&call.words);
                let mut argument = lent.as_mut_ptr() as u64;
                for bytes in sizes {
                    lent.push(argument);
                    argument += bytes.next_multiple_of(8) as u64;
                }
                out.as_out().put(KernelNode {
                    kernel: call.kernel,
                    grid: shape.grid,
                    block: shape.block,
                    dynamic_shared: shape.dynamic_shared,
                    arguments: [In::lending(&mut lent[call.words.len()..]), In::null()],
                })
            }
            _ => Err(Status::InvalidValue.into()),
        }
    }

    /// The second version of a kernel's parameters ends with a library's kernel, and a context.
    pub fn kernel_parameters(&mut self, node: u64, out: In<KernelNode>) -> Result {
        self.parameters(node, Given::Kernel(out))?;
        let context = self.kernel(out.get()?.kernel)?.owner.context;
        out.field::<u64>(size_of::<KernelNode>())
            .as_out()
            .put([0, context])
    }

    /// The graph, the event or the address that a node has, if it is of this `kind`.
    pub fn handle_in(&mut self, node: u64, kind: fn(u64) -> Given) -> Result<u64> {
        match (kind(0), &self.node(node)?.task) {
            (Given::Child(_), Task::Child(handle))
            | (Given::Wait(_), Task::Wait(handle))
            | (Given::Record(_), Task::Record(handle))
            | (Given::Free(_), Task::Free(handle)) => Ok(*handle),
            _ => Err(Status::InvalidValue.into()),
        }
    }
}

impl Session {
    /// A child graph is still the caller's here. A kernel stays cooperative if the `old` one was.
    pub(super) fn task(&mut self, given: Given, old: Option<Task>) -> Result<Task> {
        Status::InvalidValue.unless(old.as_ref().is_none_or(|old| given.can_replace(old)))?;
        let is_cooperative = matches!(old, Some(Task::Kernel(call)) if call.is_cooperative);
        Ok(match given {
            Given::Kernel(node) => {
                let KernelNode {
                    kernel,
                    grid,
                    block,
                    dynamic_shared,
                    arguments,
                } = node.get()?;
                let (shape, owner) = (
                    Shape {
                        grid,
                        block,
                        dynamic_shared,
                    },
                    self.kernel(kernel)?.owner,
                );
                Task::Kernel(Arc::new(self.checked_call(
                    kernel,
                    shape,
                    owner,
                    arguments,
                    is_cooperative,
                )?))
            }
            Given::Copy(copy) => {
                Status::InvalidValue.unless(!self.slices_of_node(&copy.get()?)?.is_empty())?;
                Task::Copy(copy.get()?)
            }
            Given::Fill(memset) => {
                let memset = memset.get()?;
                self.reserve_again(memset.to)?;
                self.filled(&memset).map(|_| Task::Fill(memset))?
            }
            Given::Host(host) if host.get()?.function.is_null() => {
                return Err(Status::InvalidValue.into())
            }
            Given::Host(host) => Task::Host(host.get()?),
            Given::Child(graph) => self.nodes(graph).map(|_| Task::Child(graph))?,
            Given::Empty => Task::Empty,
            Given::Wait(event) => self.event(event).map(|_| Task::Wait(event))?,
            Given::Record(event) => self.event(event).map(|_| Task::Record(event))?,
            Given::Allocate(node) => {
                let AllocationNode {
                    properties, bytes, ..
                } = node.get()?;
                if node.get()?.grant_count > 0 {
                    let reason =
                        "the emulator does not support opening a graph's memory to other devices";
                    return Err(Status::NotSupported.because(reason));
                }
                let owner = Owner {
                    device: self.device_for(properties)?,
                    ..self.context()?
                };
                let out = node
                    .field::<u64>(offset_of!(AllocationNode, address))
                    .as_out();
                self.reserve(out, bytes, owner)?
            }
            Given::Free(address) => self.free_task(address)?,
        })
    }

    /// The same, with a clone of a child graph for the node to own.
    fn own_task(&mut self, given: Given, old: Option<Task>) -> Result<Task> {
        match self.task(given, old)? {
            Task::Child(graph) => self.clone_graph(graph, true).map(Task::Child),
            task => Ok(task),
        }
    }

    pub fn add_node(&mut self, out: Out<u64>, graph: u64, after: Vec<u64>, given: Given) -> Result {
        out.require()?;
        self.check_nodes(graph, &after)?;
        let task = self.own_task(given, None)?;
        out.put(self.objects.add_node(graph, task, after))
    }

    pub fn set_parameters(&mut self, node: u64, given: Given) -> Result {
        let old = self.node(node)?.task.clone();
        let task = self.own_task(given, Some(old))?;
        if let Task::Child(old) = std::mem::replace(&mut self.node(node)?.task, task) {
            self.remove_graph(old);
        }
        Ok(())
    }
}

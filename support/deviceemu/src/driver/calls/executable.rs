//! Graphs that can be launched: making, updating and launching them.
//!
//! A launch gives each branch of the graph a stream of its own, and orders those by the edges
//! alone. So two nodes with no path between them race, just as two streams do.

use super::node::Given;
use crate::driver::execute::Awaited;
use crate::driver::graph::{Executable, Step, Task};
use crate::driver::state::{Driver, Session};
use crate::driver::work::{is_pageable, Work};
use crate::ffi::{In, Instantiation, Out, Result, Status};
use crate::streams::Clock;
use deviceemu_core::memory::Owner;

// The flags of instantiation.
const AUTO_FREE_ON_LAUNCH: u64 = 1;
const UPLOAD: u64 = 2;
const DEVICE_LAUNCH: u64 = 4;
const USE_NODE_PRIORITY: u64 = 8;

// Values of `CUgraphExecUpdateResult`.
const UPDATE_FAILED: u32 = 1;
const TOPOLOGY_CHANGED: u32 = 2;
const NODE_TYPE_CHANGED: u32 = 3;

/// Gives `old` the tasks of `new`. If their shapes differ, it says how, and at which node.
fn update(old: &mut [Step], new: Vec<Step>) -> std::result::Result<(), (u32, u64)> {
    if old.len() != new.len() {
        return Err((TOPOLOGY_CHANGED, 0));
    }
    for (old, new) in old.iter_mut().zip(new) {
        if old.after != new.after {
            return Err((TOPOLOGY_CHANGED, new.node));
        } else if old.task.kind() != new.task.kind() {
            return Err((NODE_TYPE_CHANGED, new.node));
        }
        update(&mut old.inner, new.inner)?;
        old.task = new.task;
    }
    Ok(())
}

/// Whether one of the graph's copies writes pageable memory, and whether one reads it.
type UsesPageable = [bool; 2];

impl Driver {
    pub fn executable(&mut self, handle: u64) -> Result<&mut Executable> {
        let executable = self.objects.executables.get_mut(&handle);
        Ok(executable.ok_or(Status::InvalidValue)?)
    }

    /// The graph's nodes, in the order that they were made as far as the edges allow.
    fn plan(&self, graph: u64) -> Result<Vec<Step>> {
        let nodes = self.nodes(graph)?;
        let (mut steps, mut places) = (Vec::new(), vec![None; nodes.len()]);
        let mut pending = Vec::new();
        for first in 0..nodes.len() {
            pending.push(first);
            while let Some(&index) = pending.last() {
                let node = &self.objects.nodes[&nodes[index]];
                let earlier = node
                    .after
                    .iter()
                    .flat_map(|other| nodes.binary_search(other));
                if pending.len() > nodes.len() {
                    return Err(Status::InvalidValue.because("the graph has a cycle"));
                } else if let Some(unplaced) =
                    earlier.clone().find(|&other| places[other].is_none())
                {
                    pending.push(unplaced);
                } else if pending.pop().is_some() && places[index].is_none() {
                    places[index] = Some(steps.len());
                    steps.push(Step {
                        node: nodes[index],
                        task: node.task.clone(),
                        after: earlier.filter_map(|other| places[other]).collect(),
                        inner: self.inner_steps(&node.task)?,
                        is_enabled: true,
                    });
                }
            }
        }
        Ok(steps)
    }

    fn inner_steps(&self, task: &Task) -> Result<Vec<Step>> {
        match *task {
            Task::Child(child) => self.plan(child),
            _ => Ok(Vec::new()),
        }
    }

    pub fn instantiate(&mut self, out: Out<u64>, graph: u64, flags: u64) -> Result {
        if flags == DEVICE_LAUNCH {
            return Err(Status::NotSupported
                .because("the emulator does not support launching a graph from a kernel"));
        }
        Status::InvalidValue
            .unless(flags & !(AUTO_FREE_ON_LAUNCH | USE_NODE_PRIORITY) == 0 && !out.is_null())?;
        let executable = Executable {
            steps: self.plan(graph)?,
            flags,
            last_launch: Clock::default(),
        };
        let handle = self.objects.new_handle();
        self.objects.executables.insert(handle, executable);
        out.put(handle)
    }

    pub fn instantiate_with(
        &mut self,
        out: Out<u64>,
        graph: u64,
        options: In<Instantiation>,
    ) -> Result {
        let mut answer = options.get()?;
        let outcome = self.instantiate(out, graph, answer.flags & !UPLOAD);
        // A `CUgraphInstantiateResult`: 1 for an error, and 2 for a cycle.
        let has_cycle = outcome.is_err() && self.nodes(graph).is_ok() && self.plan(graph).is_err();
        (answer.bad_node, answer.result) = (0, u32::from(outcome.is_err()) + u32::from(has_cycle));
        options.as_out().put(answer).and(outcome)
    }

    pub fn destroy_executable(&mut self, graph: u64) -> Result {
        let executable = self.objects.executables.remove(&graph);
        for step in executable.ok_or(Status::InvalidValue)?.steps {
            self.give_up_reservation(&step.task);
        }
        Ok(())
    }

    /// If it fails, the executable is as it was.
    pub fn update_executable(
        &mut self,
        executable: u64,
        graph: u64,
        result: Out<u32>,
        node: Out<u64>,
    ) -> Result {
        result.put(UPDATE_FAILED)?;
        let (new, steps) = (self.plan(graph)?, &mut self.executable(executable)?.steps);
        let mut updated = steps.clone();
        let outcome = update(&mut updated, new).map(|()| *steps = updated);
        let (code, at) = outcome.err().unwrap_or_default();
        result.offer(code);
        node.offer(at);
        Status::GraphExecUpdateFailure.unless(code == 0)
    }

    fn step(&mut self, executable: u64, node: u64) -> Result<&mut Step> {
        let found = self
            .executable(executable)?
            .steps
            .iter_mut()
            .find(|step| step.node == node);
        Ok(found.ok_or(Status::InvalidValue)?)
    }

    /// Only a kernel, a copy or a memset can be switched off.
    pub fn switch(&mut self, executable: u64, node: u64) -> Result<&mut bool> {
        let step = self.step(executable, node)?;
        Status::InvalidValue.unless(matches!(
            step.task,
            Task::Kernel(_) | Task::Copy(_) | Task::Fill(_)
        ))?;
        Ok(&mut step.is_enabled)
    }
}

impl Session {
    pub fn update_step(&mut self, executable: u64, node: u64, given: Given) -> Result {
        let old = self.step(executable, node)?.task.clone();
        let task = self.task(given, Some(old))?;
        let (new, step) = (self.inner_steps(&task)?, self.step(executable, node)?);
        let mut inner = step.inner.clone();
        update(&mut inner, new).or(Err(Status::InvalidValue))?;
        (step.task, step.inner) = (task, inner);
        Ok(())
    }

    pub fn launch_graph(&mut self, graph: u64, handle: u64) -> Result {
        let (stream, _) = self.stream_for_work(handle)?;
        let executable = self.executable(graph)?;
        let (steps, flags) = (executable.steps.clone(), executable.flags);
        self.refuse_capture(stream, "a graph cannot be launched")?;
        self.allocate_for(&steps, flags)?;

        // That may have let another thread in.
        let (stream, owner) = self.stream(stream)?;
        let (last_launch, mut pageable) = (self.executable(graph)?.last_launch.clone(), [false; 2]);
        self.queue.order.wait(stream, &last_launch);
        let outcome = self.issue_all(&steps, stream, owner, &mut pageable);
        let done = self.queue.order.of_stream(stream);
        self.executable(graph)?.last_launch = done.clone();

        // The graph holds no copy of pageable memory, so it uses that before the call returns.
        match pageable {
            [true, _] => self.wait(&done, owner)?,
            [_, true] => _ = self.advance(&done, Awaited::No),
            _ => {}
        }
        self.keep_pace_with_host_functions();
        outcome.and(self.wait_if_launches_block(stream, owner))
    }

    /// The last launch's memory has the same addresses, so that launch must finish first.
    fn allocate_for(&mut self, steps: &[Step], flags: u64) -> Result {
        for step in steps {
            let Task::Allocate {
                address,
                bytes,
                owner,
            } = step.task
            else {
                continue;
            };
            let is_held = self.allocation(address).is_some() && !self.notes[&address].is_reserved;
            if is_held && flags & AUTO_FREE_ON_LAUNCH == 0 {
                let reason = "what the graph's last launch allocated has not been freed";
                return Err(Status::InvalidValue.because(reason));
            }
            self.finish_all();
            self.allocate_again(address, bytes, owner)?;
        }
        Ok(())
    }

    /// Queues a graph's steps after the work of `stream`, whose later work follows them all.
    fn issue_all(
        &mut self,
        steps: &[Step],
        stream: u64,
        owner: Owner,
        pageable: &mut UsesPageable,
    ) -> Result {
        let (start, mut branches, mut outcome) = (self.queue.mark(stream), Vec::new(), Ok(()));
        // For each step: when it is done, and its stream, until a later step takes that over.
        let mut ends: Vec<(Clock, Option<u64>)> = Vec::new();
        for step in steps {
            let inherited = step
                .after
                .iter()
                .find_map(|&earlier| ends[earlier].1.take());
            let branch = inherited
                .or(ends.is_empty().then_some(stream))
                .unwrap_or_else(|| {
                    let branch = self.objects.new_handle();
                    self.queue.order.add_branch(branch, stream, &start);
                    branches.push(branch);
                    branch
                });
            for &earlier in &step.after {
                self.queue.order.wait(branch, &ends[earlier].0);
            }
            if step.is_enabled && outcome.is_ok() {
                outcome = self.issue(step, branch, owner, pageable);
            }
            ends.push((self.queue.mark(branch), Some(branch)));
        }
        for branch in branches {
            let end = self.queue.mark(branch);
            self.queue.order.wait(stream, &end);
            self.queue.order.remove_stream(branch);
        }
        outcome
    }

    fn issue(
        &mut self,
        step: &Step,
        stream: u64,
        owner: Owner,
        pageable: &mut UsesPageable,
    ) -> Result {
        let is_plain = false;
        match &step.task {
            Task::Kernel(call) if call.owner != owner => {
                let reason = "the graph has a kernel of a different context from the stream's";
                return Err(Status::InvalidValue.because(reason));
            }
            Task::Kernel(call) => self.submit(stream, Work::Launch(call.clone())),
            Task::Copy(copy) => {
                for [to, from] in self.slices(copy)? {
                    pageable[0] |= is_pageable(&to);
                    pageable[1] |= is_pageable(&from);
                    self.submit(stream, Work::Copy { to, from, is_plain });
                }
            }
            Task::Fill(memset) => {
                let (to, value) = self.filled(memset)?;
                self.submit(
                    stream,
                    Work::Fill {
                        to,
                        value,
                        is_plain,
                    },
                );
            }
            Task::Host(host) => self.submit_host_function(
                stream,
                owner,
                Work::Host(host.function, host.data, None),
            )?,
            Task::Child(_) => self.issue_all(&step.inner, stream, owner, pageable)?,
            Task::Wait(event) => self.wait_for_event(stream, *event, 0)?,
            Task::Record(event) => self.record_event(*event, stream, 0)?,
            Task::Free(address) => self.queue_free(*address, stream)?,
            Task::Allocate { address, .. } => {
                let allocation = self
                    .allocation(*address)
                    .ok_or(Status::InvalidValue)?
                    .clone();
                self.submit(stream, Work::Allocate(allocation));
            }
            Task::Empty => {}
        }
        Ok(())
    }
}

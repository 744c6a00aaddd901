//! What the code around each access uses it for. PTX does not say which volatile word is a flag and
//! which is data, so that is told from where the loaded value goes.

use super::flow::{Address, Flow};
use super::graph::Point;
use super::ordering::{Class, Ordering, Scope, Synchronisation};
use super::resolve::{Arg, Body, Line};
use super::symbols::Symbol;
use super::usage::Usage;
use super::{Exchange, Exit, Function, Op, Preset, Site, Task, ARGUMENTS};
use crate::lanes::Mask;
use std::collections::{HashMap, HashSet};

/// How many lines may lie between the load and the store of an update.
const NEARBY: usize = 64;

struct Analysis<'b, 'a> {
    body: &'b Body<'a>,
    function: &'b Function,
    flow: Flow<'b, 'a>,
    /// Where each access and each branch is, in the function's basic blocks.
    points: HashMap<Site, Point>,
}

/// Gives each access its role, and its final class.
pub fn assign(body: &Body, usage: &Usage, function: &mut Function) {
    let analysis = Analysis {
        body,
        function,
        flow: Flow::of(body, usage),
        points: function.points().collect(),
    };
    let (steering, updates) = (analysis.steering(), analysis.updates());
    let (awaited, guesses) = (analysis.awaited(), analysis.guesses());
    let tested = analysis.tested();
    for op in function.blocks.iter_mut().flat_map(|block| &mut block.ops) {
        let Op::Access(access) = op else { continue };
        access.role.steers = steering.contains(&access.site);
        access.role.updated = updates.get(&access.site).copied();
        // `++*flag` is not atomic, so it is safe only for a thread that has waited its turn.
        let is_increment = access.role.updated.is_some() && !access.role.steers;
        let is_flag =
            (awaited.get(&access.site)).is_some_and(|&has_waited| has_waited || !is_increment);
        access.class = match access.class {
            Class::VolatileWrite if is_flag => Class::Signal(Scope::Device),
            Class::VolatileRead if is_flag || tested.contains(&access.site) => {
                Class::Poll(Scope::Device)
            }
            Class::Read if guesses.contains(&access.site) => Class::VolatileRead,
            class => class,
        };
    }
    function.synchronisation = synchronisation(function);
}

fn is_volatile_load(line: &Line) -> bool {
    line.name() == "ld" && (line.has("volatile") || line.has("cv"))
}

impl<'b, 'a> Analysis<'b, 'a> {
    /// The lines that are `wanted`, each with its index and its address.
    fn accesses(
        &self,
        wanted: fn(&Line) -> bool,
    ) -> impl Iterator<Item = (usize, &'b Line<'a>, Address)> + '_ {
        let lines = self.body.lines.iter().enumerate();
        lines
            .filter(move |(_, line)| wanted(line))
            .filter_map(|(index, line)| Some((index, line, self.flow.addresses[index]?)))
    }

    fn block_of(&self, line: &Line) -> Option<u32> {
        self.points.get(&line.site).map(|point| point.block)
    }

    /// The basic blocks that end in a branch which depends on what line `source` gives.
    fn branches(&self, source: usize) -> Vec<u32> {
        let lines = self
            .flow
            .dependents(source)
            .map(|index| &self.body.lines[index]);
        let branches = lines.filter(|line| line.guard.is_some() || line.name() == "brx");
        branches.filter_map(|line| self.block_of(line)).collect()
    }

    /// The accesses to volatile words that a thread waits for, and whether each comes after the wait.
    fn awaited(&self) -> HashMap<Site, bool> {
        // For each word, the basic block that ends its first wait.
        let mut waits = HashMap::<Address, u32>::new();
        for (index, line, address) in self.accesses(is_volatile_load) {
            let in_caller = || self.is_returned(index).then_some(u32::MAX);
            if let Some(end) = self
                .end_of_wait(line, &self.branches(index))
                .or_else(in_caller)
            {
                let first = waits.entry(address).or_insert(end);
                *first = end.min(*first);
            }
        }
        (self.accesses(|line| matches!(line.name(), "ld" | "st")))
            .filter_map(|(_, line, address)| {
                Some((line.site, self.block_of(line)? > *waits.get(&address)?))
            })
            .collect()
    }

    /// The volatile loads that a thread makes once, to learn whether it may go on to a fence or to
    /// volatile data. They count only in a function that has a fence.
    fn tested(&self) -> HashSet<Site> {
        let mut deciders = HashMap::<u32, Vec<(Address, Site)>>::new();
        if (self.body.lines.iter()).any(|line| matches!(line.name(), "membar" | "fence")) {
            for (index, line, address) in self.accesses(is_volatile_load) {
                for branch in self.branches(index) {
                    deciders
                        .entry(branch)
                        .or_default()
                        .push((address, line.site));
                }
            }
        }
        let guards_data = |branch: u32, flag: Address| {
            let is_flag = |site| {
                (self.flow.loads[&flag].iter()).any(|&load| self.body.lines[load].site == site)
            };
            let mut ops = self
                .function
                .decided_by(branch)
                .flat_map(|block| &block.ops);
            ops.any(|op| match op {
                Op::Access(access) => access.class == Class::VolatileRead && !is_flag(access.site),
                other => matches!(other, Op::Fence(_)),
            })
        };
        (deciders.into_iter())
            .filter(|(_, loads)| loads.iter().all(|load| load.0 == loads[0].0))
            .filter(|(branch, loads)| guards_data(*branch, loads[0].0))
            .flat_map(|(_, loads)| loads.into_iter().map(|(_, site)| site))
            .collect()
    }

    /// The caller may be the one that waits.
    fn is_returned(&self, load: usize) -> bool {
        self.flow.dependents(load).any(|index| {
            matches!(
                self.body.lines[index].address(),
                Some((Arg::Symbol(Symbol::Frame(ARGUMENTS, span), _), _))
                    if self.function.results.contains(span)
            )
        })
    }

    /// The last basic block of a loop that `load` is in, and that one of `branches` leaves. A block
    /// that goes through its own shared memory in rounds, between barriers, is not waiting.
    fn end_of_wait(&self, load: &Line, branches: &[u32]) -> Option<u32> {
        let blocks = &self.function.blocks;
        let successors = |block: u32| blocks[block as usize].exit.successors();
        let has_barrier = |block: u32| matches!(blocks[block as usize].exit, Exit::Barrier(..));
        let loops = self.block_of(load).into_iter();
        loops
            .flat_map(|block| self.function.loops_around(block))
            .filter(|body| !(load.has("shared") && body.clone().any(has_barrier)))
            .filter(|body| {
                let inside = branches.iter().filter(|branch| body.contains(branch));
                (inside.flat_map(|&branch| successors(branch))).any(|next| !body.contains(&next))
            })
            .map(|body| *body.end())
            .min()
    }

    /// The loads that feed a compare-and-swap of the same address, or decide whether to try it.
    /// It does no harm if they are stale.
    fn guesses(&self) -> HashSet<Site> {
        let mut guesses = HashSet::new();
        for (swap_index, swap, address) in self.accesses(|line| line.has("cas")) {
            let leads_to_swap = |branch| {
                let reached = self.function.reachable(Point::exit_of(branch), |_| true);
                reached.iter().any(|access| access.site == swap.site)
            };
            for &load in self.flow.loads.get(&address).into_iter().flatten() {
                if self.flow.dependents(load).any(|index| index == swap_index)
                    || self.branches(load).into_iter().any(leads_to_swap)
                {
                    guesses.insert(self.body.lines[load].site);
                }
            }
        }
        guesses
    }

    fn steering(&self) -> HashSet<Site> {
        let is_strong_read = |line: &Line| {
            line.name() == "atom"
                || is_volatile_load(line)
                || line.name() == "ld" && (line.has("relaxed") || line.has("acquire"))
        };
        self.accesses(is_strong_read)
            .filter(|&(index, ..)| !self.branches(index).is_empty())
            .map(|(_, line, _)| line.site)
            .collect()
    }

    /// Each load and store of one address, where the load soon feeds the store or decides on it.
    fn updates(&self) -> HashMap<Site, Address> {
        let (lines, mut updates) = (&self.body.lines, HashMap::new());
        for (store, line, address) in self.accesses(|line| line.name() == "st") {
            let loads = self.flow.loads.get(&address).into_iter().flatten();
            for &load in loads.filter(|&&load| load < store && store - load < NEARBY) {
                let feeds = |index: usize| {
                    index == store
                        || index < store && lines[index].guard.is_some() && !line.has("volatile")
                };
                if self.flow.dependents(load).take(NEARBY).any(feeds) {
                    updates.extend([(lines[load].site, address), (line.site, address)]);
                }
            }
        }
        updates
    }
}

fn synchronisation(function: &Function) -> Synchronisation {
    let mut found = Synchronisation::default();
    for block in &function.blocks {
        for op in &block.ops {
            match op {
                Op::Fence(fence) => found.add_flag(fence.scope),
                Op::Offload(offload) => match &offload.task {
                    Task::MBarrier { .. } => found.partial_barriers = true,
                    Task::Multiply(multiply) => found.asynchronous |= multiply.scales.is_some(),
                    Task::Copy(_) | Task::BulkCopy(_) | Task::TensorCopy(_) => {
                        found.asynchronous = true
                    }
                    _ => {}
                },
                Op::Access(access) if access.ordering != Ordering::default() => {
                    found.add_flag(access.class.scope())
                }
                Op::Access(access) => {
                    found.flags |=
                        access.role.only_watches || matches!(access.class, Class::Poll(_))
                }
                _ => {}
            }
        }
        found.partial_barriers |= match &block.exit {
            Exit::Barrier(barrier, _) => barrier.threads.is_some() || !barrier.waits,
            Exit::Collective(call, _) if call.kind == Exchange::Sync => {
                let is_full = |&(slot, preset)| {
                    slot == call.members
                        && matches!(preset, Preset::Constant(mask) if mask as Mask == Mask::MAX)
                };
                !function.presets.iter().any(is_full)
            }
            _ => false,
        };
    }
    found
}

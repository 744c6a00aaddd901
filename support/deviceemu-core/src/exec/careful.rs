//! The slow way to run a basic block, for when one of its registers may hold a bad value.
//!
//! It runs the same operations as `interpret`, and has the checks follow the value through each.

use super::step::Step;
use super::warp::{Frame, Warp};
use super::worker::Stop;
use crate::access::{Request, WarpAccess};
use crate::check::{self, BlockChecks, Incoming};
use crate::decode::{
    Access, Action, Block, Computation, Exit, Op, Site, Task, Watch, MAKES_FLOATS,
};
use crate::finding::{Flaw, Purpose};
use crate::lanes::{first_lane, lanes, mask_of, Mask};
use crate::launch_info::LaunchInfo;
use crate::memory::{in_window, LOCAL_WINDOW};
use crate::registers::{Compute, Slot};

/// How far apart two stores may be, and still be parts of one struct.
const NEARBY: u64 = 32;

impl Warp {
    /// Tells the checks of a call that has just been entered, whose variables have no values yet.
    pub fn start_checking(&mut self, frame: usize, launch: &LaunchInfo, checks: &mut BlockChecks) {
        let call = &mut self.frames[frame];
        checks.enter(self.index, frame, &call.memory);
        let watches = &launch.program.functions[call.function].watches;
        call.taints.start(watches, call.registers.live);
        call.unready = Default::default();
        call.renew_watch(launch, 0);
    }
}

impl Frame {
    /// `done` are the lanes that have finished their basic block.
    pub fn renew_watch(&mut self, launch: &LaunchInfo, done: Mask) {
        let watches = &launch.program.functions[self.function].watches;
        self.watch =
            self.taints.watch(watches, done) | if launch.finds_nans { MAKES_FLOATS } else { 0 };
        if !self.unready.is_empty() {
            self.watch = Watch::MAX;
        }
    }
}

impl Step<'_, '_> {
    /// Whether the operation that has just run brought a bad value in.
    #[inline(always)]
    pub fn has_incoming(&self) -> bool {
        (self.worker.checker.as_ref()).is_some_and(|checker| !checker.values.incoming.is_empty())
    }

    /// Runs the operations of `block` from the one at `first`, and checks what its exit uses.
    #[inline(never)]
    pub fn run_carefully(&mut self, block: &Block, first: usize, mask: Mask) -> Result<(), Stop> {
        if let Some(last) = first.checked_sub(1) {
            self.receive(&block.ops[last]);
        }
        for op in &block.ops[first..] {
            if !self.warp.frames[self.frame].unready.is_empty() {
                self.follow_unready(op, mask);
            }
            self.operate_carefully(op, block, mask)?;
            if self.has_incoming() {
                self.receive(op);
            }
        }
        if !self.warp.frames[self.frame].unready.is_empty() {
            self.use_unready(block.site, mask, &block.exit.reads());
        }
        let deciders = block.exit.deciders().into_iter().flatten();
        deciders.for_each(|slot| self.use_register(block.site, mask, slot, &Purpose::Branch));
        let frame = &mut self.warp.frames[self.frame];
        // A warp function has yet to read its operands, and sees to its own results.
        let is_done = !matches!(block.exit, Exit::Collective(..));
        let done = if is_done { mask } else { 0 };
        (block.exit.results().into_iter().flatten())
            .for_each(|slot| frame.taints.clear(slot, done));
        frame.renew_watch(self.launch, done);
        Ok(())
    }

    fn operate_carefully(&mut self, op: &Op, block: &Block, mask: Mask) -> Result<(), Stop> {
        match op {
            Op::Compute(compute, computation) => {
                self.pass_on(computation, mask);
                match self.launch.finds_nans && computation.makes_float() {
                    true => self.compute_and_find_nans(compute, computation, block, mask),
                    false => compute(self.registers(), mask),
                }
                return Ok(());
            }
            Op::Divide(_, computation) => {
                self.pass_on(computation, mask);
                return self.operate(op, mask);
            }
            Op::Access(access) => {
                self.use_register(access.site, mask, access.base, &Purpose::Address);
                if let Action::Update { operands, .. } = access.action {
                    for slot in operands {
                        self.use_register(access.site, mask, slot, &Purpose::Atomic);
                    }
                }
            }
            // `Rows` knows which lanes' addresses it uses.
            Op::Offload(offload) if !matches!(offload.task, Task::Rows) => {
                for slot in offload.deciders() {
                    self.use_register(offload.site, mask, slot, &Purpose::Address);
                }
            }
            Op::Sample(sample) => {
                for &slot in sample.coordinates.iter().chain([&sample.texture]) {
                    self.use_register(sample.site, mask, slot, &Purpose::Address);
                }
            }
            _ => {}
        }
        match self.worker.profiler {
            Some(_) => self.operate_and_count(op, mask)?,
            None => self.operate(op, mask)?,
        }
        let taints = &mut self.warp.frames[self.frame].taints;
        (op.results().into_iter().flatten()).for_each(|slot| taints.clear(slot, mask));
        if let Op::Access(access) = op {
            self.store_taints(access, block, mask);
        }
        Ok(())
    }

    pub fn warp_at(&self, site: Site) -> check::Warp {
        check::Warp {
            site,
            block: self.block.index,
            index: self.warp.index,
        }
    }

    /// Before an operation, while a `wgmma` is in flight: only a copy or another `wgmma` may read its sums.
    #[cold]
    fn follow_unready(&mut self, op: &Op, mask: Mask) {
        let (mut reads, mut copied) = (op.reads(), None);
        let site = match op {
            Op::Compute(_, it) if it.spread.is_copying() => {
                let unready = &self.warp.frames[self.frame].unready;
                copied = reads.drain(..).find_map(|slot| unready.get(slot));
                it.site
            }
            Op::Compute(_, it) | Op::Divide(_, it) => it.site,
            // Unoptimised code keeps its variables on the stack.
            Op::Access(access) if self.is_on_stack(access, mask) => {
                reads.clear();
                access.site
            }
            Op::Access(access) => access.site,
            Op::Offload(offload) => {
                if matches!(&offload.task, Task::Multiply(it) if it.scales.is_some()) {
                    // Its data begin with the sums that it adds to.
                    reads = offload.data[offload.results.len()..].to_vec();
                }
                offload.site
            }
            _ => return,
        };
        self.use_unready(site, mask, &reads);
        let unready = &mut self.warp.frames[self.frame].unready;
        op.writes()
            .into_iter()
            .for_each(|slot| unready.set(slot, copied));
    }

    fn is_on_stack(&mut self, access: &Access, mask: Mask) -> bool {
        in_window(self.addresses(access, mask)[first_lane(mask)], LOCAL_WINDOW)
    }

    fn use_unready(&mut self, site: Site, mask: Mask, reads: &[Slot]) {
        let (warp, unready) = (self.warp_at(site), &self.warp.frames[self.frame].unready);
        let product = reads.iter().find_map(|&slot| unready.get(slot));
        if let Some((checker, product)) = self.worker.checker.as_mut().zip(product) {
            checker.report_unready(warp, first_lane(mask), product);
        }
    }

    pub fn use_register(&mut self, site: Site, mask: Mask, slot: Slot, purpose: &Purpose) {
        let warp = self.warp_at(site);
        if let Some(checker) = &mut self.worker.checker {
            let taints = &mut self.warp.frames[self.frame].taints;
            checker.use_register(&self.block.checks, (warp, mask), (taints, slot), purpose);
        }
    }

    /// Works out which lanes of a computation's result will be bad, before it runs.
    fn pass_on(&mut self, computation: &Computation, mask: Mask) {
        let warp = self.warp_at(computation.site);
        let Frame {
            taints, registers, ..
        } = &mut self.warp.frames[self.frame];
        taints.compute(computation, registers, warp, mask);
    }

    fn compute_and_find_nans(
        &mut self,
        compute: &Compute,
        computation: &Computation,
        block: &Block,
        mask: Mask,
    ) {
        let (warp, function) = (self.warp_at(computation.site), self.function(self.frame));
        let Frame {
            taints, registers, ..
        } = &mut self.warp.frames[self.frame];
        let replaced = registers.read(computation.result);
        compute(registers, mask);
        let is_constant = |slot| function.is_constant(slot, block);
        taints.find_nans(
            computation,
            (registers, &replaced),
            (warp, mask),
            is_constant,
        );
    }

    /// Before a division: the lanes whose divisor is zero will get a bad value.
    pub fn check_divisor(&mut self, division: &Computation, mask: Mask) {
        let warp = self.warp_at(division.site);
        let Some(checker) = &mut self.worker.checker else {
            return;
        };
        let frame = &self.warp.frames[self.frame];
        let (divisors, ty) = (
            frame.registers.read(division.sources[1]),
            division.formula.result,
        );
        let tainted =
            (division.sources.iter()).fold(0, |sum, &slot| sum | frame.taints.lanes(slot));
        let zeros = mask & !tainted & mask_of(|lane| ty.extend(divisors[lane]) == 0);
        checker
            .values
            .incoming
            .extend(lanes(zeros).map(|lane| Incoming {
                element: 0,
                lane,
                taint: warp.taint(lane, Flaw::DivideByZero),
            }));
    }

    /// Puts the bad values that `op` brought in into its results.
    fn receive(&mut self, op: &Op) {
        let Some(checker) = &mut self.worker.checker else {
            return;
        };
        let (results, taints) = (op.results(), &mut self.warp.frames[self.frame].taints);
        for Incoming {
            element,
            lane,
            mut taint,
        } in checker.values.incoming.drain(..)
        {
            taint.bits = match op {
                Op::Access(access) => access.ty.extend(taint.bits),
                _ => u64::MAX,
            };
            if let Some(slot) = results[element] {
                taints.set(slot, lane, taint);
            }
        }
    }

    /// After an access: if it stored bad values, memory must remember them.
    fn store_taints(&mut self, access: &Access, block: &Block, mask: Mask) {
        let Action::Store(sources) = &access.action else {
            return;
        };
        let taints = &self.warp.frames[self.frame].taints;
        if sources.iter().all(|&slot| taints.lanes(slot) & mask == 0) {
            return;
        }
        let size = sources.len() * access.ty.bytes() as usize;
        let (request, mut offsets) = (
            Request::new(access.site, size, access.class),
            self.addresses(access, mask),
        );
        // The store has found its memory once, and reported the lanes that have none.
        let located = self
            .worker
            .groups
            .iter()
            .fold(0, |sum, group| sum | group.mask);
        let (Ok(()), Some(checker)) = (
            self.locate(request, &mut offsets, located),
            &mut self.worker.checker,
        ) else {
            return;
        };
        let stored = WarpAccess {
            warp: self.warp.index,
            request,
            groups: &self.worker.groups,
            offsets: &offsets,
        };
        let in_company = sources.len() > 1 || block.ops.iter().any(|op| stores_beside(op, access));
        let taints = &self.warp.frames[self.frame].taints;
        checker.store_taints(&self.block.checks, &stored, (sources, taints), in_company);
    }
}

fn stores_beside(op: &Op, store: &Access) -> bool {
    matches!(op, Op::Access(other) if matches!(other.action, Action::Store(_))
        && other.base == store.base
        && (1..NEARBY).contains(&other.offset.abs_diff(store.offset)))
}

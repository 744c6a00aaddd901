//! A warp's turn: the interpreter's inner loop.

use super::step::Step;
use super::warp::Path;
use super::worker::Stop;
use crate::check::Edge;
use crate::decode::{Block, Exit, Fetch, Op};
use crate::finding::Failure;
use crate::lanes::{lanes, Mask, LANES};

/// The steps in a turn. Short turns keep a block's warps in the same part of memory.
const TURN: u64 = 2048;

#[derive(PartialEq, Eq)]
pub enum Turn {
    Worked,
    /// All its lanes are waiting for memory to change.
    Spun,
}

impl Step<'_, '_> {
    pub fn turn(&mut self) -> Result<Turn, Stop> {
        let (end, mut turn) = (self.worker.steps + TURN, Turn::Spun);
        (self.warp.polled, self.warp.unanswered) = (false, 0);
        while let Some((path, horizon)) = self.warp.next_path() {
            let follow = if self.worker.profiler.is_some() {
                Self::follow::<true>
            } else {
                Self::follow::<false>
            };
            if follow(self, path, horizon, end)? == Turn::Worked {
                turn = Turn::Worked;
            }
            if self.worker.steps >= end {
                break;
            }
        }
        if let Some(profiler) = self
            .worker
            .profiler
            .as_ref()
            .filter(|_| self.warp.live == 0)
        {
            profiler.warp_finished(self.block.index, self.warp.index, &mut self.warp.activity);
        }
        if self.warp.ready.iter().all(|path| path.parked) {
            self.warp
                .ready
                .iter_mut()
                .for_each(|path| path.parked = false);
        }
        Ok(turn)
    }

    /// Runs one path until it reaches `horizon`, has to wait, or the turn ends.
    fn follow<const COUNTING: bool>(
        &mut self,
        path: Path,
        mut horizon: u32,
        end: u64,
    ) -> Result<Turn, Stop> {
        let Path {
            frame,
            block: mut at,
            mut mask,
            ..
        } = path;
        self.frame = frame;
        let (function, checking) = (self.function(frame), self.worker.checker.is_some());
        loop {
            let block = &function.blocks[at as usize];
            self.worker.steps += u64::from(block.cost);
            if let Some(profiler) = self.worker.profiler.as_mut().filter(|_| COUNTING) {
                profiler.basic_block(
                    self.warp.frames[frame].function,
                    at as usize,
                    mask,
                    &mut self.warp.activity,
                );
            }
            if self.warp.frames[frame].watch & block.touches == 0 {
                self.run_quickly::<COUNTING>(block, mask)?;
            } else {
                self.run_carefully(block, 0, mask)?;
            }
            let next = match block.exit {
                Exit::Jump(next) => next,
                Exit::Branch {
                    condition,
                    then,
                    otherwise,
                } => {
                    let taken = self.registers().predicate(condition) & mask;
                    let mut sides = [(then, taken), (otherwise, mask & !taken)];
                    if block.precedes_sync && checking {
                        let function = self.warp.frames[frame].function as u32;
                        for (to, lanes) in sides
                            .into_iter()
                            .filter(|&(to, lanes)| to > at && lanes != 0)
                        {
                            self.block.checks.branch(
                                self.warp.index,
                                Edge {
                                    function,
                                    from: at,
                                    to,
                                },
                                lanes,
                            );
                        }
                    }
                    if taken == mask || then == otherwise {
                        then
                    } else if taken == 0 {
                        otherwise
                    } else {
                        if then > otherwise {
                            sides.reverse();
                        }
                        let [(near, near_lanes), (far, far_lanes)] = sides;
                        self.warp.resume(frame, far, far_lanes);
                        (horizon, mask) = (horizon.min(far), near_lanes);
                        near
                    }
                }
                _ => {
                    return self
                        .leave_block(Path {
                            frame,
                            block: at,
                            mask,
                            parked: false,
                        })
                        .map(|()| Turn::Worked)
                }
            };
            // Only a loop can keep others from running, so only there does a path give way.
            let gives_way = next <= at && (self.warp.spinning || self.worker.steps >= end);
            if next >= horizon || gives_way {
                let spun = gives_way && std::mem::take(&mut self.warp.spinning);
                self.warp.queue(Path {
                    frame,
                    block: next,
                    mask,
                    parked: spun || gives_way && self.warp.polled,
                });
                return Ok(if spun { Turn::Spun } else { Turn::Worked });
            }
            at = next;
        }
    }

    /// Runs a basic block's operations, unless one of them brings in a bad value.
    #[inline(always)]
    fn run_quickly<const COUNTING: bool>(&mut self, block: &Block, mask: Mask) -> Result<(), Stop> {
        let (mut registers, mut ops) = (self.registers(), block.ops.iter());
        while let Some(op) = ops.next() {
            if let Op::Compute(compute, _) = op {
                compute(registers, mask);
                continue;
            }
            if matches!(op, Op::Access(access) if !COUNTING && self.load_from_tile(access, mask)) {
                registers = self.registers();
                continue;
            }
            if COUNTING {
                self.operate_and_count(op, mask)
            } else {
                self.operate(op, mask)
            }?;
            if self.has_incoming() {
                return self.run_carefully(block, block.ops.len() - ops.len(), mask);
            }
            registers = self.registers();
        }
        Ok(())
    }

    #[inline(never)]
    pub fn operate(&mut self, op: &Op, mask: Mask) -> Result<(), Stop> {
        match op {
            Op::Compute(compute, _) => compute(self.registers(), mask),
            Op::Divide(compute, division) => {
                self.check_divisor(division, mask);
                compute(self.registers(), mask);
            }
            Op::Access(access) => self.access(access, mask)?,
            Op::Named(access) => self.named_access(access, mask),
            Op::Sample(sample) => self.sample(sample, mask)?,
            Op::Offload(offload) => self.offload(offload, mask)?,
            Op::Builtin(builtin) => self.builtin(builtin, mask)?,
            &Op::Clock(result) => {
                let now = self.worker.steps;
                self.registers().write(result, mask, &[now; LANES]);
            }
            &Op::Fence(fence) => {
                std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
                if self.worker.checker.is_some() {
                    self.block.checks.fence(self.warp.index, mask, fence);
                }
            }
        }
        Ok(())
    }

    /// The profiler stands round an operation rather than inside it, so that a launch which is not
    /// counted pays nothing.
    pub fn operate_and_count(&mut self, op: &Op, mask: Mask) -> Result<(), Stop> {
        // A load may overwrite the register that held its address.
        let addresses = if let Op::Access(access) = op {
            self.addresses(access, mask)
        } else {
            [0; LANES]
        };
        self.operate(op, mask)?;
        match (op, &mut self.worker.profiler) {
            (Op::Access(access), Some(profiler)) => {
                let (warp, registers) = (
                    (self.block.index, self.warp.index),
                    &self.warp.frames[self.frame].registers,
                );
                profiler.access(warp, access, &addresses, &self.worker.groups, registers);
            }
            (Op::Sample(sample), Some(profiler)) if !matches!(sample.fetch, Fetch::Address(..)) => {
                profiler.texture_read(sample.site, mask)
            }
            _ => {}
        }
        Ok(())
    }

    /// Every exit but a jump or a branch.
    #[inline(never)]
    fn leave_block(&mut self, path: Path) -> Result<(), Stop> {
        let (code, Path { frame, mask, .. }) = (self.code(path), path);
        match &code.exit {
            Exit::Switch { index, targets } => {
                let indices = self.registers().read(*index);
                for lane in lanes(mask) {
                    let Some(target) = targets.get(indices[lane] as usize) else {
                        return Err(self
                            .worker
                            .fail(Failure::BadSwitch(self.thread_at(code.site, lane))));
                    };
                    self.warp.resume(frame, *target, 1 << lane);
                }
            }
            Exit::Call(call, _) => self.call(call, path)?,
            Exit::Return => self.return_from(path),
            Exit::Barrier(barrier, next) => self.arrive(barrier, path, *next),
            Exit::Collective(..) => self.join_collective(path),
            Exit::Finish => self.exit(path),
            // A careful kernel gives up on an mbarrier in the end.
            Exit::Trap if self.block.mbarriers.is_stalled() => {
                return Err(self.block.report_stall(self.worker))
            }
            Exit::Trap => return Err(self.trap(code.site, mask)),
            Exit::Jump(_) | Exit::Branch { .. } => unreachable!("`follow` takes these itself"),
        }
        Ok(())
    }

    /// The threads end, however deep in calls they are.
    fn exit(&mut self, Path { frame, mask, .. }: Path) {
        let mut leaving = Some(frame);
        while let Some(frame) = leaving {
            leaving = self.warp.leave(frame, mask).map(|(caller, _)| caller);
        }
        self.warp.live &= !mask;
        self.block.live_threads -= mask.count_ones();
        if self.worker.checker.is_some() {
            self.block.checks.exit(self.warp.index, mask);
        }
        self.settle_collectives();
    }
}

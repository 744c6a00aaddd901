//! `__syncthreads`, its counting forms, and named barriers.

use super::block::{BarrierState, Block};
use super::step::Step;
use super::warp::{Path, Waiter, Warp};
use super::worker::Worker;
use crate::check::{Arrival, BarrierOpening};
use crate::decode::{Barrier, Exit, Program, Tally};
use crate::lanes::{first_lane, LANES};

/// The barriers that a kernel can name. After those comes one for each warpgroup.
const NUMBERED: u32 = 16;

impl Step<'_, '_> {
    pub fn arrive(&mut self, barrier: &Barrier, path: Path, next: u32) {
        let (registers, lane) = (self.registers(), first_lane(path.mask));
        let number = registers.lane(barrier.number, lane) as u32 % NUMBERED;
        let expected = barrier
            .threads
            .map(|slot| registers.lane(slot, lane) as u32);
        let predicates = barrier.tally.map_or(0, |(_, predicate, _)| {
            registers.predicate(predicate) & path.mask
        });

        let number = if barrier.is_warpgroups {
            NUMBERED + self.warp.index / 4
        } else {
            number
        };
        let barriers = &mut self.block.barriers;
        let index = barriers
            .iter()
            .position(|state| state.number == number)
            .unwrap_or_else(|| {
                barriers.push(BarrierState {
                    number,
                    expected,
                    threads: 0,
                    true_predicates: 0,
                    arrived: [0; LANES],
                });
                barriers.len() - 1
            });
        let state = &mut barriers[index];
        state.threads = state.threads.saturating_add(path.mask.count_ones());
        state.true_predicates = state
            .true_predicates
            .saturating_add(predicates.count_ones());
        state.arrived[self.warp.index as usize] |= path.mask;
        if barrier.waits {
            self.warp.waiting.push(Waiter {
                path,
                barrier: Some(number),
            });
        } else {
            if self.worker.checker.is_some() {
                self.block.checks.arrive(number, self.warp.index, path.mask);
            }
            self.warp.resume(path.frame, next, path.mask);
        }
    }
}

impl Block {
    /// Opens every barrier that all its threads have reached, and says whether there was one.
    #[inline]
    pub fn open_barriers(&mut self, worker: &mut Worker) -> bool {
        let mut opened = false;
        while let Some(index) = self
            .common
            .barriers
            .iter()
            .position(|state| self.is_complete(state))
        {
            let state = self.common.barriers.swap_remove(index);
            if state.number < NUMBERED {
                self.tell_of_opening(&state, worker);
            }
            self.warps
                .iter_mut()
                .for_each(|warp| release(warp, &state, worker.launch.program));
            opened = true;
        }
        opened
    }

    fn is_complete(&self, state: &BarrierState) -> bool {
        let Some(expected) = state.expected else {
            return state.threads >= self.common.live_threads;
        };
        // A named barrier counts whole warps.
        let is_whole = |(warp, arrived): &(&Warp, u32)| *arrived != 0 && warp.live & !arrived == 0;
        self.warps
            .iter()
            .zip(state.arrived)
            .filter(is_whole)
            .count() as u32
            * 32
            >= expected
    }

    fn tell_of_opening(&mut self, state: &BarrierState, worker: &mut Worker) {
        let program = worker.launch.program;
        let mut waiting = self.warps.iter().flat_map(|warp| {
            let here = warp
                .waiting
                .iter()
                .filter(|waiter| waiter.barrier == Some(state.number));
            here.map(move |waiter| (warp, waiter.path))
        });
        let arrival = |(warp, path): (&Warp, Path)| Arrival {
            warp: warp.index,
            mask: path.mask,
            site: warp.code(program, path).site,
        };
        let (everyone, first) = (waiting.clone(), waiting.next());
        if let Some((profiler, first)) = worker.profiler.as_ref().zip(first) {
            profiler.barrier(self.common.index, arrival(first).site);
        }
        let Some(checker) = &mut worker.checker else {
            return;
        };
        if let Some((warp, path)) = first.filter(|_| state.expected.is_none()) {
            if let Exit::Barrier(Barrier { aligned: true, .. }, _) = warp.code(program, path).exit {
                let (first, others) = (arrival((warp, path)), waiting.map(arrival));
                checker.check_syncthreads(
                    &self.common.checks,
                    first,
                    others,
                    warp.call_stack(path),
                );
            }
        }
        let mut opening = BarrierOpening {
            number: state.number,
            is_for_all: state.expected.is_none(),
            site: first.map(|first| arrival(first).site),
            waiting: [0; LANES],
        };
        everyone.for_each(|(warp, path)| opening.waiting[warp.index as usize] |= path.mask);
        self.common.checks.barrier(opening);
    }
}

/// Lets the warp's lanes that wait at a barrier go on, with its answer if they asked for one.
fn release(warp: &mut Warp, state: &BarrierState, program: &Program) {
    while let Some(position) = warp
        .waiting
        .iter()
        .position(|waiter| waiter.barrier == Some(state.number))
    {
        let path = warp.waiting.swap_remove(position).path;
        let Exit::Barrier(barrier, next) = &warp.code(program, path).exit else {
            continue;
        };
        if let Some((tally, _, result)) = barrier.tally {
            let answer = match tally {
                Tally::Count => state.true_predicates,
                Tally::All => (state.true_predicates == state.threads).into(),
                Tally::Any => (state.true_predicates > 0).into(),
            };
            warp.frames[path.frame]
                .registers
                .write(result, path.mask, &[answer.into(); LANES]);
        }
        warp.resume(path.frame, *next, path.mask);
    }
}

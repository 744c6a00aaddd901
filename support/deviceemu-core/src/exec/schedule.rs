//! Whose turn it is: a worker's blocks take turns, and so do each block's warps.

use super::block::Block;
use super::interpret::Turn;
use super::mbarrier::Round;
use super::worker::{Stop, Worker};
use crate::finding::Failure;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// The most threads that one worker keeps started at once: as many as a large GPU does.
const RESIDENT_THREADS: usize = 2048 * 132;
/// How many turns waiting blocks get before another block is started, in case they wait for it.
const PATIENCE: usize = 64;
/// A block that polls memory makes way for others after this many steps, even if it looks busy.
const LONGEST_STAY: u64 = 1 << 18;

enum Progress {
    Finished,
    /// It is polling memory that only another block can change.
    Waiting,
    /// It has done nothing else for a whole stay.
    Stuck,
}

/// Runs blocks until none is left to start, as one of so many `workers`.
pub fn run_blocks(worker: &mut Worker, workers: usize) -> Result<(), Stop> {
    let launch = worker.launch;
    let most = RESIDENT_THREADS / launch.shape.threads().max(64) as usize;
    let (mut resident, mut spare) = (VecDeque::<Box<Block>>::new(), None);
    let (mut claimed, mut waited) = (0..0, 0);
    loop {
        if resident.is_empty() || waited >= PATIENCE.max(resident.len()) && resident.len() < most {
            waited = 0;
            if claimed.is_empty() {
                claimed = claim(worker, workers);
            }
            if let Some(index) = claimed.next() {
                let block = spare
                    .take()
                    .or_else(|| Block::new(launch, worker.checker.as_ref()));
                let started = block.and_then(|block| block.start(launch, index));
                resident.push_front(started.ok_or_else(|| worker.fail(Failure::OutOfMemory))?);
            }
        }
        let Some(mut block) = resident.pop_front() else {
            return Ok(());
        };
        worker.check_stopped()?;
        let progress = block.run(worker)?;
        if launch.workspace.is_some() {
            block.check_grid_barrier(worker)?;
        }
        match progress {
            Progress::Finished => {
                worker.note_progress();
                // The others need hear only as often as they could run out of patience.
                if claimed.is_empty()
                    || !resident.is_empty()
                    || worker.steps >> 16 != block.started_at >> 16
                {
                    worker.announce_progress();
                }
                (spare, waited) = (Some(block), 0);
            }
            Progress::Waiting => {
                resident.push_back(block);
                waited += 1;
            }
            Progress::Stuck => {
                resident.push_back(block);
                waited += PATIENCE.max(resident.len());
            }
        }
    }
}

/// Neighbouring blocks touch neighbouring memory, so a worker takes a run of them.
fn claim(worker: &Worker, workers: usize) -> Range<u64> {
    let blocks = worker.launch.shape.blocks();
    let run = (blocks / (16 * workers as u64)).clamp(1, 256);
    let first = worker.progress.started.fetch_add(run, Relaxed);
    first..blocks.min(first + run)
}

impl Block {
    fn run(&mut self, worker: &mut Worker) -> Result<Progress, Stop> {
        self.started_at = worker.steps;
        self.common.changed_global = false;
        let mut polled = false;
        while self.common.live_threads > 0 {
            let (mut ran, mut worked) = (false, false);
            for index in 0..self.warps.len() {
                if self.warps[index].ready.is_empty() {
                    continue;
                }
                let mut step = self.step(worker, index);
                ran = true;
                worked |= step.turn()? == Turn::Worked;
                polled |= step.warp.polled;
                worked |= self.open_barriers(worker);
            }
            if self.common.mbarriers.are_used() {
                match self.judge_round(worker)? {
                    Round::Stalled => continue,
                    round => worked |= round == Round::Changed,
                }
            }
            if !ran {
                self.break_deadlock(worker)?;
            } else if let Some(busy) = self.warps.iter().position(|warp| !warp.ready.is_empty()) {
                if worker.is_impatient() && !polled {
                    self.run_ahead(worker, busy)?;
                    continue;
                }
                if worker.is_over_budget()? {
                    return Err(self.step(worker, busy).report_endless());
                }
                if !worked || polled && worker.steps - self.started_at > LONGEST_STAY {
                    return Ok(if worked && !self.common.changed_global {
                        Progress::Stuck
                    } else {
                        Progress::Waiting
                    });
                }
            }
        }
        Ok(Progress::Finished)
    }

    /// Runs one warp for as long as it needs no other, to see whether it has an end.
    #[cold]
    fn run_ahead(&mut self, worker: &mut Worker, warp: usize) -> Result<(), Stop> {
        let mut step = self.step(worker, warp);
        loop {
            if step.worker.is_over_budget()? {
                return Err(step.report_endless());
            }
            let live = step.warp.live;
            step.turn()?;
            if step.warp.live != live {
                step.worker.announce_progress();
            }
            if step.warp.ready.is_empty() || step.warp.polled || step.warp.unanswered != 0 {
                self.open_barriers(worker);
                return Ok(());
            }
        }
    }

    /// Every thread is waiting for another.
    fn break_deadlock(&mut self, worker: &mut Worker) -> Result<(), Stop> {
        let in_warp = self
            .warps
            .iter()
            .position(|warp| warp.waiting.iter().any(|waiter| waiter.barrier.is_none()));
        match in_warp.filter(|_| worker.checker.is_some()) {
            Some(warp) => {
                self.step(worker, warp).force_collective();
                Ok(())
            }
            None => {
                let warp = self
                    .warps
                    .iter()
                    .position(|warp| !warp.waiting.is_empty())
                    .unwrap_or(0);
                Err(self.step(worker, warp).report_deadlock())
            }
        }
    }
}

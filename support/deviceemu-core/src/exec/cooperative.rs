//! The barrier of a whole grid.
//!
//! `grid.sync()` is ordinary code in NVIDIA's header: one thread of each block adds to a word in the
//! launch's workspace, and polls it until every block has. It runs as it stands. This file only
//! tells when it can never open.

use super::block::Block;
use super::step::Step;
use super::worker::{Stop, Worker};
use crate::decode::Site;
use crate::finding::{Failure, Kind, LaunchMistake, Mistake};
use crate::lanes::{first_lane, Mask};
use crate::shape::Index;
use std::sync::PoisonError;

impl Step<'_, '_> {
    #[cold]
    pub fn arrive_at_grid_barrier(&mut self, site: Site, mask: Mask) {
        self.block.grid_arrivals += 1;
        self.block.last_arrival = (site, self.warp.thread(first_lane(mask)));
    }

    /// The header's `grid.sync()` executes `trap` if it finds no workspace.
    pub fn trap(&mut self, site: Site, mask: Mask) -> Stop {
        let sites = &self.launch.program.sites;
        let may_be_headers = !sites.has_positions()
            || (sites.toolkit_headers(site)).any(|header| header == "cooperative_groups.h");
        if may_be_headers && self.launch.needs.uses_workspace && self.launch.workspace.is_none() {
            return self.stop_at(site, mask, |at| LaunchMistake::NotCooperative { at }.into());
        }
        let at = self.thread_at(site, first_lane(mask));
        self.worker.fail(Failure::Trap(at))
    }
}

impl Block {
    /// The block has had its turn. It is an error if it waits for one that has finished.
    #[cold]
    pub fn check_grid_barrier(&self, worker: &mut Worker) -> Result<(), Stop> {
        let (launch, own) = (
            worker.launch,
            (self.common.grid_arrivals, self.common.index),
        );
        let mut fewest =
            (worker.progress.fewest_arrivals.lock()).unwrap_or_else(PoisonError::into_inner);
        if self.common.live_threads == 0 {
            *fewest = Some(fewest.map_or(own, |fewest| fewest.min(own)));
            return Ok(());
        }
        let Some((reached, number)) = fewest.filter(|&(reached, _)| reached < own.0) else {
            return Ok(());
        };
        let (site, thread) = self.common.last_arrival;
        let describe = || {
            Mistake::from(LaunchMistake::SkippedGridBarrier {
                at: launch.thread_at(site, own.1, thread),
                absent: Index {
                    number,
                    sides: launch.shape.grid,
                },
                reached,
            })
        };
        worker
            .findings
            .add(Kind::DivergentBarrier, [site; 2], own.1, 1, describe);
        Err(Stop)
    }
}

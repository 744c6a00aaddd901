//! Mbarriers, and waits on them that can never end.
//!
//! A phase ends when all its arrivals and all the bytes that it expects have come. A thread asks
//! whether it has, in a loop. Only its own block can end it, so if that does nothing but ask, round
//! after round, it is *stalled*.

use super::block::{Block, Common};
use super::step::Step;
use super::warp::Warp;
use super::worker::{Stop, Worker};
use crate::access::{Class, Request};
use crate::check::Ticket;
use crate::decode::{MBarrierAction, Offload, Site};
use crate::finding::{AsyncMistake, Kind, MBarrierState, OperandFault};
use crate::lanes::{first_lane, lanes, mask_of, Mask, LANES};

/// The most arrivals or bytes that a phase can count.
const MOST: i64 = (1 << 20) - 1;
/// A stall of so many rounds is for good. After a shorter one, a thread may give up and go on.
const LONGEST_STALL: u32 = 1 << 10;

struct MBarrier {
    address: u64,
    /// Each that is set up has a new one, by which the checks know it.
    number: u32,
    state: MBarrierState,
}

/// A block's.
#[derive(Default)]
pub struct MBarriers {
    all: Vec<MBarrier>,
    made: u32,
    /// Whether any has changed in this round of the warps' turns.
    has_changed: bool,
    /// The waits that have failed in this round: the instruction, a thread, and what it waited on.
    failed: Vec<(Site, u32, MBarrierState)>,
    /// The same for the last round, and how many rounds the block has been stalled for.
    stalled: Vec<(Site, u32, MBarrierState)>,
    stalls: u32,
}

/// What a round of turns did with a block's mbarriers.
#[derive(PartialEq, Eq)]
pub enum Round {
    Changed,
    Stalled,
    Other,
}

impl MBarriers {
    #[inline]
    pub fn are_used(&self) -> bool {
        self.made > 0
    }

    pub fn is_stalled(&self) -> bool {
        self.stalls > 0
    }

    /// The current phase of the one at `index`.
    pub fn phase(&self, index: usize) -> Ticket {
        Ticket::of_phase(self.all[index].number, self.all[index].state.phase)
    }
}

impl Step<'_, '_> {
    pub fn mbarrier(
        &mut self,
        offload: &Offload,
        action: MBarrierAction,
        orders: bool,
        mask: Mask,
    ) -> Result<(), Stop> {
        let (site, addresses) = (offload.site, self.address_of(offload, 0, mask));
        let values =
            (offload.values.first()).map_or([0; LANES], |&slot| self.registers().read(slot));
        let (mut results, mut rest) = ([0; LANES], mask);
        while rest != 0 {
            let lane = first_lane(rest);
            // Lanes that ask the same get one answer. Any other action is one lane's at a time.
            let mut alike = 1 << lane;
            let result = match action {
                MBarrierAction::Init => self.set_up(offload, lane, addresses[lane]).map(|()| 0)?,
                MBarrierAction::Test => {
                    alike = rest
                        & mask_of(|it| {
                            (addresses[it], values[it] % 2) == (addresses[lane], values[lane] % 2)
                        });
                    let index = self.find_mbarrier(site, lane, addresses[lane])?;
                    self.test(site, index, values[lane] as u32 % 2, alike, orders)
                        .into()
                }
                _ => {
                    let index = self.find_mbarrier(site, lane, addresses[lane])?;
                    self.act(offload, (action, orders), lane, index)?
                }
            };
            lanes(alike).for_each(|lane| results[lane] = result);
            rest &= !alike;
        }
        for &slot in &offload.results {
            self.registers().write(slot, mask, &results);
            self.warp.frames[self.frame].taints.clear(slot, mask);
        }
        Ok(())
    }

    fn set_up(&mut self, offload: &Offload, lane: usize, address: u64) -> Result<(), Stop> {
        let (site, count) = (offload.site, self.value_of(offload, 0, lane));
        self.require_range((site, lane), "the arrivals of each phase", count, [1, MOST])?;
        let (extent, _) = self
            .find(Request::new(site, 8, Class::Write), lane, address)?
            .ok_or(Stop)?;
        if extent.target.is_global() || extent.target.is_local() {
            return Err(self.refuse(site, 1 << lane, OperandFault::NoMBarrier));
        }
        let Common {
            mbarriers, checks, ..
        } = &mut *self.block;
        let (number, mut state) = (mbarriers.made, MBarrierState::default());
        (state.expected, state.pending) = (count as u32, count as u32);
        mbarriers.all.retain(|other| other.address != address);
        mbarriers.all.push(MBarrier {
            address,
            number,
            state,
        });
        (mbarriers.made, mbarriers.has_changed) = (number + 1, true);
        if checks.is_on() {
            checks.set_up_mbarrier(number, self.warp.thread(lane));
        }
        Ok(())
    }

    /// The index of the mbarrier at a generic address.
    pub fn find_mbarrier(&mut self, site: Site, lane: usize, address: u64) -> Result<usize, Stop> {
        let Common {
            mbarriers, checks, ..
        } = &mut *self.block;
        let found = mbarriers.all.iter().position(|it| {
            it.address == address
                && (!checks.is_on() || checks.knows_of_mbarrier(it.number, self.warp.thread(lane)))
        });
        if let Some(index) = found {
            return Ok(index);
        }
        self.find(Request::new(site, 8, Class::Read), lane, address)?
            .ok_or(Stop)?;
        Err(self.refuse(site, 1 << lane, OperandFault::NoMBarrier))
    }

    /// One lane changes an mbarrier, and gets the state that it found.
    fn act(
        &mut self,
        offload: &Offload,
        (action, orders): (MBarrierAction, bool),
        lane: usize,
        index: usize,
    ) -> Result<u64, Stop> {
        let MBarrier { number, state, .. } = self.block.mbarriers.all[index];
        let (arrivals, bytes) = match action {
            MBarrierAction::Arrive { .. } => (
                self.value_of(offload, 1, lane),
                self.value_of(offload, 0, lane),
            ),
            MBarrierAction::AwaitCopies => (self.value_of(offload, 0, lane), 0),
            MBarrierAction::Expect => (0, self.value_of(offload, 0, lane)),
            _ => {
                self.block.mbarriers.all.remove(index);
                return Ok(0);
            }
        };
        let (
            at,
            Common {
                mbarriers, checks, ..
            },
        ) = ((offload.site, lane), &mut *self.block);
        match action {
            MBarrierAction::AwaitCopies if checks.is_on() => {
                checks.relay_copies(self.warp.thread(lane), mbarriers.phase(index))
            }
            MBarrierAction::Arrive { .. } if checks.is_on() && orders => {
                checks.release_to_mbarrier(number, self.warp.index, 1 << lane)
            }
            _ => {}
        }
        self.require_range(at, "the bytes to expect", bytes.abs(), [0, MOST])?;
        if arrivals as u32 > state.pending {
            return Err(self.refuse(offload.site, 1 << lane, OperandFault::ExtraArrival(state)));
        }
        if action == (MBarrierAction::Arrive { drops: true }) {
            self.block.mbarriers.all[index].state.expected -= (arrivals as u32).min(state.expected);
        }
        self.update_mbarrier(index, arrivals as u32, bytes);
        Ok(u64::from(state.pending) << 32 | u64::from(state.phase))
    }

    /// Counts some `arrivals`, and expects more `bytes`, or fewer.
    pub fn update_mbarrier(&mut self, index: usize, arrivals: u32, bytes: i64) {
        let Common {
            mbarriers, checks, ..
        } = &mut *self.block;
        let MBarrier { number, state, .. } = &mut mbarriers.all[index];
        (state.pending, state.bytes) = (state.pending - arrivals, state.bytes + bytes);
        mbarriers.has_changed = true;
        if (state.pending, state.bytes) == (0, 0) {
            (state.phase, state.pending) = (state.phase + 1, state.expected);
            if checks.is_on() {
                checks.end_phase(*number);
            }
        }
    }

    fn test(&mut self, site: Site, index: usize, parity: u32, mask: Mask, acquires: bool) -> bool {
        let Common {
            mbarriers, checks, ..
        } = &mut *self.block;
        let MBarrier { number, state, .. } = mbarriers.all[index];
        let has_ended = state.phase % 2 != parity;
        if !has_ended {
            (self.warp.spinning, self.warp.unanswered) = (true, self.warp.unanswered | mask);
            if mbarriers.failed.iter().all(|other| other.0 != site) {
                mbarriers
                    .failed
                    .push((site, self.warp.thread(first_lane(mask)), state));
            }
        } else if checks.is_on() {
            checks.see_phases(number, state.phase, (self.warp.index, mask), acquires);
        }
        has_ended
    }
}

impl Block {
    /// Each warp has had a turn. It is an error if they have been stalled for too long.
    #[inline(never)]
    pub fn judge_round(&mut self, worker: &mut Worker) -> Result<Round, Stop> {
        let only_asks = |warp: &Warp| {
            warp.ready
                .iter()
                .all(|path| path.mask & !warp.unanswered == 0 && !warp.polled)
        };
        let mbarriers = &mut self.common.mbarriers;
        mbarriers.stalled = std::mem::take(&mut mbarriers.failed);
        let round = if std::mem::take(&mut mbarriers.has_changed) {
            Round::Changed
        } else if !mbarriers.stalled.is_empty() && self.warps.iter().all(only_asks) {
            Round::Stalled
        } else {
            Round::Other
        };
        mbarriers.stalls = if round == Round::Stalled {
            mbarriers.stalls + 1
        } else {
            0
        };
        match mbarriers.stalls > LONGEST_STALL {
            true => Err(self.common.report_stall(worker)),
            false => Ok(round),
        }
    }
}

impl Common {
    #[cold]
    pub fn report_stall(&mut self, worker: &mut Worker) -> Stop {
        // A phase that has had something is more likely to be the cause than one that has had nothing.
        let waits = &mut self.mbarriers.stalled;
        waits.sort_by_key(|(.., state)| (state.bytes == 0, state.pending == state.expected));
        let at =
            |&(site, thread, _): &(Site, u32, _)| worker.launch.thread_at(site, self.index, thread);
        let mistake = AsyncMistake::Stalled {
            at: at(&waits[0]),
            other: waits.get(1).map(at),
            state: waits[0].2,
        };
        (worker.findings).add(Kind::Hang, [waits[0].0; 2], self.index, 1, || {
            mistake.into()
        });
        Stop
    }
}

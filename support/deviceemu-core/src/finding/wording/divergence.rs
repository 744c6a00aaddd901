//! The words for a barrier or a warp function that not all of its threads reach.

use super::message::{label, Message};
use crate::finding::facts::ThreadAt;
use crate::finding::mistake::MaskFault;
use crate::lanes::{Mask, LANES};

const WAITS: &str = "waits here";
const SKIPS: &str = "skips it here";
const SAME_BARRIER: &str = "every thread of the block must reach the same `__syncthreads()`, \
    equally often: move it out of the branch or the uneven loop";
const LEAVE_THE_BRANCH: &str = "every lane that the mask names must get here: move the call out \
    of the branch, and give the lanes with no work a value that changes nothing, such as 0 for a sum";
const KEEP_THE_LANE: &str = "a lane that is not here has no value, whatever the mask: bring every \
    lane to the shuffle, and give those with no work a value that changes nothing, such as 0 for a sum";

pub fn different_barriers(at: &ThreadAt, other: &ThreadAt) -> Message {
    let title = "a block's threads wait at different barriers";
    Message::new(title, label(at, WAITS), SAME_BARRIER).and(label(other, WAITS))
}

pub fn skipped_barrier(at: &ThreadAt, branch: &ThreadAt) -> Message {
    let title = "some of a block's threads never reach a barrier";
    Message::new(title, label(at, WAITS), SAME_BARRIER).and(label(branch, SKIPS))
}

pub fn warp_mask(at: &ThreadAt, mask: Mask, arrived: Mask, fault: &MaskFault) -> Message {
    let (what, help) = match fault {
        MaskFault::LeftOut => (
            "arrives with lanes that the mask leaves out",
            "every lane that makes the call must be in its mask: name them all".into(),
        ),
        MaskFault::NeverArrive => ("waits for lanes that never come", LEAVE_THE_BRANCH.into()),
        MaskFault::Skipped(_) => (WAITS, LEAVE_THE_BRANCH.into()),
        MaskFault::AbsentSource => (
            "shuffles with a lane that is not here",
            short_warp(at, arrived).unwrap_or(KEEP_THE_LANE.into()),
        ),
    };
    let other = match fault {
        MaskFault::Skipped(branch) => Some(label(branch, SKIPS)),
        _ => None,
    };
    Message {
        other,
        ..Message::new(
            "a warp's mask does not match the lanes that arrive",
            label(at, what),
            help,
        )
    }
    .note(format!(
        "the mask is {mask:#010x}, and the lanes that arrive are {arrived:#010x}"
    ))
}

/// The advice for a shuffle that all the lanes of a warp `arrived` at, if they are fewer than 32.
pub fn short_warp(at: &ThreadAt, arrived: Mask) -> Option<String> {
    let threads: u64 = at
        .thread
        .sides
        .iter()
        .map(|&side| u64::from(side))
        .product();
    let lanes = threads % LANES as u64;
    let is_in_last_warp = at.thread.number >= threads - lanes;
    (is_in_last_warp && u64::from(arrived.count_ones()) == lanes).then(|| {
        format!(
            "the block has {threads} threads, so its last warp is short, and no mask gives it more \
             than {lanes} lanes: use a shuffled value only if it comes from a lane below {lanes}, \
             or make the block a multiple of 32"
        )
    })
}

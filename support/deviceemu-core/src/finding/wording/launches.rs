//! The words for a mistake that concerns a whole launch.

use super::message::{label, Message};
use crate::finding::launch::LaunchMistake;

pub fn message(mistake: &LaunchMistake) -> Message {
    match mistake {
        LaunchMistake::NotCooperative { at } => Message::new(
            "`grid.sync()` in a launch that is not cooperative",
            label(at, "tries to wait for the whole grid"),
            "launch it with `cudaLaunchCooperativeKernel`, or cudarc's `launch_cooperative`; \
             or split the kernel into two launches",
        ),
        LaunchMistake::SkippedGridBarrier {
            at,
            absent,
            reached,
        } => Message::new(
            "a block never reaches a barrier of the whole grid",
            label(at, "waits here for ever"),
            "every thread of the grid must call `grid.sync()`, equally often: \
             move it out of the branch or the uneven loop, and let no thread return before it",
        )
        .note(format!(
            "block {absent} has ended, and its count of calls is {reached}"
        )),
    }
}

//! The words for a mistake that concerns a whole launch.

use super::message::{access_label, label, verb, Label, Message};
use crate::finding::facts::ThreadAt;
use crate::finding::launch::{ChildAccess, LaunchMistake, Refusal};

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
        LaunchMistake::PrivatePointer { at, argument, is_shared } => Message::new(
            format!("a child is given a pointer to its parent's {} memory", if *is_shared { "shared" } else { "local" }),
            label(at, format!("passes it as argument {argument}")),
            "a child can use only global memory: pass the value itself, or put it in a buffer first",
        ),
        LaunchMistake::Refused { at, why } => refused(at, why),
        LaunchMistake::Endless { place, count } => Message::new(
            format!("kernels have launched {count} kernels, and have not finished"),
            Label { place: Some(place.clone()), text: "this launches another".into() },
            "check that the recursion reaches its base case; one that is merely long needs a larger DEVICEEMU_BUDGET",
        ),
        LaunchMistake::RaceWithParent { child, parent, location } => Message::new(
            "a data race between a kernel and its child",
            child_label("the child", child),
            "a child sees what its own thread did before the launch, and what other threads did before a \
             `__syncthreads()` that came before it. The parent cannot wait for its child: \
             use the child's results in a launch into `cudaStreamTailLaunch`",
        )
        .and(access_label(parent, "it, in the parent"))
        .note(location),
        LaunchMistake::RaceOfChildren { child, other, location } => Message::new(
            "a data race between children in different streams",
            child_label("one child", child),
            "each block has a default stream of its own, and every thread that reaches a launch makes one: \
             give each child its own data, or launch both into one stream",
        )
        .and(child_label("another", other))
        .note(location),
    }
}

fn child_label(who: &str, access: &ChildAccess) -> Label {
    Label {
        place: access.place.clone(),
        text: format!("{who} {} it", verb(access.kind)),
    }
}

fn refused(at: &ThreadAt, why: &Refusal) -> Message {
    let (note, help) = match why {
        Refusal::Shape(reason) => (reason.clone(), "fix its shape"),
        Refusal::TooMany(limit) => (
            format!("{limit} launches from kernels were unfinished already"),
            "check that any recursion ends, and that no more threads launch than should; \
             or raise `cudaLimitDevRuntimePendingLaunchCount`",
        ),
        Refusal::NoKernel => (
            "the function is not a kernel".into(),
            "take the kernel's address in device code",
        ),
        Refusal::NoStream => (
            "this grid has no such stream".into(),
            "create the stream in the kernel that uses it",
        ),
    };
    Message::new(
        "a launch from a kernel failed, and was not checked",
        label(at, "launches a child that never runs"),
        format!("{help}. Call `cudaGetLastError()` after each launch"),
    )
    .note(note)
}

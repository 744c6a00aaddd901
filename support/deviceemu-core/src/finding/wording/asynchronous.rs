//! The words for a mistake with tensor cores, asynchronous copies or mbarriers.

use super::message::{access_label, label, Label, Message};
use crate::decode::AsyncWork::{self, *};
use crate::finding::asynchronous::{AsyncCause, AsyncMistake, MBarrierState, OperandFault};
use crate::finding::facts::{Access, ThreadAt};

pub fn message(mistake: &AsyncMistake) -> Message {
    match mistake {
        AsyncMistake::Race {
            access,
            earlier,
            location,
            cause,
        } => race(access, earlier, *cause).note(location),
        AsyncMistake::EarlyResult { at, product } => Message::new(
            "the sums of a `wgmma` are used before they are ready",
            label(at, "uses one of them"),
            "put `wgmma.commit_group` after the product, and `wgmma.wait_group 0` before this line",
        )
        .and(label(product, "starts the product")),
        AsyncMistake::Stalled { at, other, state } => Message {
            other: (other.as_ref()).map(|other| label(other, "waits here as well")),
            ..stalled(at, state)
        },
        AsyncMistake::Refused { at, fault } => refused(at, *fault),
    }
}

fn name(work: AsyncWork) -> &'static str {
    match work {
        Copy => "an asynchronous copy",
        BulkLoad | BulkStore => "a bulk copy",
        Product => "a `wgmma`",
    }
}

/// How the instructions that commit and await `work` begin.
fn family(work: AsyncWork) -> &'static str {
    match work {
        Copy => "cp.async",
        BulkLoad | BulkStore => "cp.async.bulk",
        Product => "wgmma",
    }
}

fn starts(access: &Access, work: AsyncWork) -> Label {
    let verb = if work.writes() { "writes" } else { "reads" };
    label(&access.at, format!("starts {} that {verb} it", name(work)))
}

fn race(access: &Access, earlier: &Access, cause: AsyncCause) -> Message {
    let in_flight = |work: AsyncWork, mut help: String| {
        if access.at.thread.number != earlier.at.thread.number {
            let line = earlier.at.place.line().number;
            help += &format!(
                ". If this access is meant to come first, put a barrier between it and line {line}"
            );
            if work == Product {
                help += ", or if it is a bulk copy, have that line wait on its mbarrier, with the right parity";
            }
        }
        let doing = if work.writes() { "writing" } else { "reading" };
        let title = format!(
            "shared memory is used while {} may still be {doing} it",
            name(work)
        );
        Message::new(title, access_label(access, "it"), help).and(starts(earlier, work))
    };
    let starting = |work, title: String, help: &str| {
        Message::new(title, starts(access, work), help).and(access_label(earlier, "it"))
    };
    match cause {
        AsyncCause::NotAwaited(BulkLoad) | AsyncCause::NotCommitted(BulkLoad) => in_flight(
            BulkLoad,
            "wait on the copy's mbarrier first. If the code does, check the parity, which starts at 0 \
             and flips with each phase, and that `expect_tx` counts the bytes of every copy"
                .into(),
        ),
        AsyncCause::NotCommitted(work) => in_flight(
            work,
            format!(
                "a wait covers only committed work: put `{0}.commit_group` after it, and \
                 `{0}.wait_group` before this line{1}",
family(work),
if work == Copy { ". An mbarrier waits for it only after `cp.async.mbarrier.arrive`" } else { "" }
),
        ),
        AsyncCause::NotAwaited(work) => in_flight(
            work,
            format!(
                "wait for it first. `{}.wait_group N` lets the newest N groups go on, so if the code \
                 does wait, make N smaller",
                family(work)
            ),
        ),
        AsyncCause::AwaitedByOthers(work) => in_flight(
            work,
            match work {
                BulkLoad => "another thread has waited for it, but this one has not: wait on the \
                             mbarrier here too, or put `__syncthreads()` after that wait",
                _ => "another thread has waited for it, but this one cannot know that: after the \
                      wait, put `__syncthreads()`, or arrive at an mbarrier that this thread waits on",
            }
            .into(),
        ),
        AsyncCause::StartedEarly(work) => starting(
            work,
            format!("{} starts while another thread may still be using its shared memory", name(work)),
            "before starting it, wait until the other threads are done there: with `__syncthreads()`, \
             or on an mbarrier that they then arrive at. If a wait on an mbarrier should order these \
             two, check its parity",
        ),
        AsyncCause::ReadFirst(work) => Message::new(
            format!("shared memory is read before {} has filled it", name(work)),
            access_label(earlier, "it"),
            match work {
                BulkLoad => "wait on the copy's mbarrier before this line. If the code does, check its parity: \
                             it is 0 the first time, and a wait with parity 1 on a new mbarrier passes at once",
                _ => "have the thread that copies wait for its copy, and put `__syncthreads()` between that wait \
                      and this line",
            },
        )
        .and(starts(access, work)),
        AsyncCause::NoProxyFence(work) => starting(
            work,
            format!("{} may not see an earlier store to shared memory", name(work)),
            "it reaches shared memory by another route than a store does: have each thread that stores \
             run `fence.proxy.async` afterwards, before the barrier",
        ),
    }
}

fn stalled(at: &ThreadAt, state: &MBarrierState) -> Message {
    let MBarrierState {
        phase,
        expected,
        pending,
        bytes,
    } = *state;
    let help = match bytes {
        1.. => format!("{bytes} bytes never come: give `expect_tx` just the bytes that this phase's copies bring"),
        ..0 => format!("{} bytes more came than it expects: give `expect_tx` the bytes of all this phase's copies", -bytes),
        0 if pending < expected => "too few threads arrive: give `mbarrier.init` the number of arrivals in one phase, \
             and have each of those threads arrive"
            .into(),
        0 => "nothing has arrived in this phase, so check the parity. It is that of the phase which must end: \
              0 the first time, then 1, then 0. A wait with parity 1 on a new mbarrier passes at once. \
              If the parity is right, an earlier phase may have ended too soon: check that no more threads \
              arrive than the mbarrier was set up for"
            .into(),
    };
    Message::new(
        "a wait on an mbarrier can never end",
        label(
            at,
            format!("waits for phase {phase}, whose parity is {}", phase % 2),
        ),
        help,
    )
    .note(format!(
        "the phase has had {} of its {expected} arrivals",
        expected.saturating_sub(pending)
    ))
}

fn refused(at: &ThreadAt, fault: OperandFault) -> Message {
    let (title, what, help): (_, String, String) = match fault {
        OperandFault::PartOfWarp(lanes) => (
            "only part of a warp reaches a matrix instruction",
            format!("gets here with the lanes {lanes:#010x}"),
            "all 32 lanes hold a part of each matrix: let none return or branch off before this line, \
             and make the block a multiple of 32"
                .into(),
        ),
        OperandFault::PartOfWarpgroup => (
            "only part of a warpgroup reaches a `wgmma`",
            "is not in a whole warpgroup".into(),
            "it takes four whole warps, from a thread whose number is a multiple of 128".into(),
        ),
        OperandFault::NoMultiple { what, value, unit } => (
            "a misaligned operand",
            format!("gives {value} as {what}"),
            format!("it must be a multiple of {unit}"),
        ),
        OperandFault::OutOfRange { what, value, least, most } => (
            "an operand that is out of range",
            format!("gives {value} as {what}"),
            format!("it must be from {least} to {most}"),
        ),
        OperandFault::ExtraArrival(MBarrierState { expected, bytes, .. }) => (
            "too many arrivals at an mbarrier",
            format!("arrives, though a phase has only {expected} in all"),
            match bytes {
                0 => "give `mbarrier.init` the number of arrivals in one phase".into(),
                _ => format!(
                    "`arrive.expect_tx` is an arrival too, so let just one thread run it. If only one does, \
                     the last phase has not ended: its bytes expected, less those that came, are {bytes}"
                ),
            },
        ),
        OperandFault::NoMBarrier => (
            "an mbarrier is used before it is set up",
            "uses it".into(),
            "have one thread run `mbarrier.init` on it in shared memory, and put `__syncthreads()` after that".into(),
        ),
        OperandFault::NoTensorMap => (
            "a tensor map that the driver did not make",
            "copies through it".into(),
            "fill it with `cuTensorMapEncodeTiled`, and pass it as a `const __grid_constant__` parameter".into(),
        ),
        OperandFault::NoMatrix(address) => (
            "a matrix descriptor that leads to no shared array",
            format!("starts its matrix at {address:#x}"),
            "a descriptor's low 14 bits are `(address & 0x3FFFF) >> 4`, where the address comes from \
             `__cvta_generic_to_shared`"
                .into(),
        ),
    };
    Message::new(title, label(at, what), help)
}

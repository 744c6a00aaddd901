//! The words for a data race between threads.

use super::message::{access_label, is_shared, label, Message};
use crate::access::AccessKind;
use crate::finding::race::{Distance, Race, RacePattern};

pub fn race(race: &Race) -> Message {
    let space = if is_shared(&race.location) {
        "shared"
    } else {
        "global"
    };
    Message::new(
        format!("a data race in {space} memory"),
        match race.pattern {
            RacePattern::Freed => label(&race.access.at, "frees it"),
            _ => access_label(&race.access, "it"),
        },
        help(race),
    )
    .and(access_label(&race.earlier, "it"))
    .note(&race.location)
}

fn help(race: &Race) -> String {
    use RacePattern::*;
    let apart = race.distance == Distance::Blocks;
    let has_store = [race.access.kind, race.earlier.kind].contains(&AccessKind::Store);
    let text = match &race.pattern {
        CachedRead => {
            "`__ldg`, a `const __restrict__` pointer and a texture read through a cache that does \
             not see this kernel's writes, even after a barrier: use a plain load, or a second buffer"
        }
        Freed if apart => "another block may still be using it: free it in a later launch",
        Freed => "other threads may still be using it: put `__syncthreads()` before freeing it",
        BlockScope => {
            "an atomic for one block, such as `atomicAdd_block`, is not atomic between blocks: \
             use the device's, such as `atomicAdd`"
        }
        &Flag { writer, reader } => return flag_help(writer, reader),
        AfterFlag => {
            return format!(
                "if a flag or a lock is meant to order these, the access at line {} comes too late: \
                 move it before the fence that goes with writing the flag, or unlocking",
                race.earlier.at.place.line().number
            )
        }
        PlainFlag => {
            "a loop waits for a flag with a plain load, which orders nothing, and which the compiler \
             may make only once: declare the flag `volatile`, or use atomics on it"
        }
        NextRound { first, last } if !apart => {
            return format!(
                "the barrier between them covers one round only: a thread reaches line {0} in the \
                 next round while another is still at line {1}. Put a second `__syncthreads()` after line {1}, \
                 before the code comes back to line {0}",
                first.line().number,
                last.line().number
            )
        }
        Update => {
            "these threads update one cell: if they are meant to share it, use an atomic such as \
             `atomicAdd`; if each should have its own, check the index"
        }
        SameCell => {
            return format!(
                "these threads{} write different values to one cell: check the index, or let just one of them write",
                difference(race)
            )
        }
        InPlace | ReadThenWrite if apart => {
            "one block reads what another overwrites, and blocks run in no order: write to a second buffer"
        }
        InPlace => {
            return format!(
                "one thread reads what another overwrites{}: read into a variable, wait with {}, \
                 then write, and wait again before the next step",
                if race.distance == Distance::Lanes { ", and a warp's lanes need not move in step" } else { "" },
                barrier(race.distance)
            )
        }
        ReadAgain => {
            "other threads are still changing it: use the value that the atomic returned, or for \
             the final one, read it after a barrier or the launch"
        }
        BesideAtomic { is_flag: true } => {
            "every access to a flag or a lock must be atomic: write it with `atomicExch`, and read \
             it with `atomicAdd(p, 0)`"
        }
        BesideAtomic { .. } if apart && has_store => {
            "blocks run in no order, so others may have updated it already: set it before the launch"
        }
        BesideAtomic { .. } if apart => {
            "blocks run in no order, so others may still be updating it: read it after the launch"
        }
        _ if apart => {
            "blocks run in no order, and `__syncthreads()` waits for one block only: \
             split the work into two launches"
        }
        _ if race.distance == Distance::Lanes => {
            return format!(
                "a warp's lanes need not move in step, even with `volatile` or a shuffle: \
                 between the two accesses, put {}",
                barrier(race.distance)
            )
        }
        _ => "put `__syncthreads()` between the two accesses",
    };
    text.into()
}

/// Names the one coordinate in which the two threads differ, if an index could have left it out.
fn difference(race: &Race) -> String {
    let (one, other) = (&race.access.at, &race.earlier.at);
    let indices = [
        ("threadIdx", one.thread, other.thread),
        ("blockIdx", one.block, other.block),
    ];
    let mut names = Vec::new();
    for (name, one, other) in indices {
        let pairs = one.coordinates().into_iter().zip(other.coordinates());
        let axes = "xyz".chars().zip(pairs).filter(|(_, (a, b))| a != b);
        names.extend(axes.map(|(axis, _)| format!("{name}.{axis}")));
    }
    match &names[..] {
        [name] if name != "threadIdx.x" => format!(", which differ only in `{name}`,"),
        _ => String::new(),
    }
}

fn barrier(distance: Distance) -> &'static str {
    match distance {
        Distance::Lanes => "`__syncwarp()` for both lanes, or `__syncthreads()`",
        _ => "`__syncthreads()`",
    }
}

fn flag_help(writer: bool, reader: bool) -> String {
    let steps = match (writer, reader) {
        (true, true) => {
            "call `__threadfence()` on both sides: before writing the flag, and after reading it"
        }
        (true, false) => "call `__threadfence()` before writing the flag",
        (false, true) => "call `__threadfence()` after reading the flag",
        (false, false) => {
            "both must use the same word, and the steps must be in this order: the access, \
             `__syncthreads()` if another thread writes the flag, `__threadfence()`, the flag"
        }
    };
    format!("if a flag or a lock is meant to order these, {steps}")
}

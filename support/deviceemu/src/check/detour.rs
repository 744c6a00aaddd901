//! Tells threads that went *round* a barrier from threads that simply returned before it.
//!
//! Both are missing when the barrier opens. The difference is in the branch that they took: after
//! going round, they run code that the waiting threads will run too.

use crate::decode::{Exit, Function};

/// One side of a conditional branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub function: u32,
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// It does not avoid the meeting, or it leads straight out.
    Innocent,
    /// A `return` compiles to the same code. So it is where the threads leave a loop and finish,
    /// or only leave a function, or only store one last value which each side chose, as with
    /// `if (…) { out[i] = 0; return; }`.
    Doubtful,
    Round,
}

/// The blocks that can be reached from `start` without coming back through `avoid`.
fn reach(function: &Function, start: Vec<u32>, avoid: u32) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; function.blocks.len()], start);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut reached[block as usize], true) && block != avoid {
            pending.extend(function.blocks[block as usize].exit.successors());
        }
    }
    reached
}

/// What taking `edge` does about the meeting at the end of the block `meeting`.
pub fn route(function: &Function, edge: Edge, meeting: u32) -> Route {
    let either = reach(function, function.blocks[edge.from as usize].exit.successors(), edge.from);
    let taken = reach(function, vec![edge.to], edge.from);
    if taken[meeting as usize] || !either[meeting as usize] {
        return Route::Innocent;
    }
    let later = reach(function, function.blocks[meeting as usize].exit.successors(), u32::MAX);
    let does_something =
        |block: &&crate::decode::Block| !block.ops.is_empty() || !matches!(block.exit, Exit::Finish | Exit::Jump(_));
    let joined =
        function.blocks.iter().enumerate().filter(|&(index, _)| taken[index] && later[index]).map(|(_, block)| block);
    match joined.filter(does_something).collect::<Vec<_>>()[..] {
        [] if later[edge.from as usize] && matches!(function.blocks[meeting as usize].exit, Exit::Barrier(..)) => {
            Route::Doubtful
        }
        [] => Route::Innocent,
        [last] if last.ops.is_empty() && matches!(last.exit, Exit::Return) => Route::Doubtful,
        [last]
            if !later[edge.from as usize]
                && last.reads_merged_value
                && !last.ops.iter().any(|op| op.reads_memory()) =>
        {
            Route::Doubtful
        }
        _ => Route::Round,
    }
}

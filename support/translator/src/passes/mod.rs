//! Rewrites functions, and works out what writing their PTX needs to know.

mod alignment;
mod fuse;
mod indices;
mod spaces;
mod vectors;

use std::collections::{HashMap, HashSet};

use crate::ir::{Function, Instruction, Op};

pub use alignment::Sum;
pub use spaces::Spaces;
pub use vectors::{vectors, Vector};

pub fn rewrite(function: &mut Function) {
    fill_locations(function);
    fuse::fuse(function);
    indices::simplify(function);
    remove_unused(function);
}

/// LLVM takes away the line of an instruction that it moves or merges. Such a one gets the line of
/// an instruction that uses it, or else of an operand.
fn fill_locations(function: &mut Function) {
    let mut of_user = HashMap::new();
    for instruction in function.instructions_mut().rev() {
        let users = instruction
            .result
            .and_then(|name| of_user.get(name).copied());
        instruction.location = instruction.location.or(users);
        if let Some(location) = instruction.location {
            of_user.extend(instruction.op.reads().map(|name| (name, location)));
        }
    }
    let mut of_value = HashMap::new();
    for instruction in function.instructions_mut() {
        let operands = (instruction.op.reads()).find_map(|name| of_value.get(name).copied());
        instruction.location = instruction.location.or(operands);
        of_value.extend(instruction.result.zip(instruction.location));
    }
}

/// Removes the arithmetic that the other passes have left with no use.
fn remove_unused(function: &mut Function) {
    let used: HashSet<&str> = function
        .instructions()
        .flat_map(|it| it.op.reads())
        .collect();
    let is_needed = |instruction: &Instruction| {
        !matches!(instruction.op, Op::Binary { .. } | Op::Cast(..))
            || instruction.result.is_some_and(|name| used.contains(name))
    };
    for block in &mut function.blocks {
        block.instructions.retain(is_needed);
    }
}

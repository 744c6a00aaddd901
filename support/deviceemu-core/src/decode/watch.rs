//! How values flow between registers, and which registers may be read before they are written.

use super::{Action, Block, Callee, Exit, Function, Op, Preset, Site};
use crate::arith::{Format, Formula, Spread};
use crate::registers::Slot;

/// An operation on registers, as data.
pub struct Computation {
    pub site: Site,
    pub spread: Spread,
    pub formula: Formula,
    pub result: Slot,
    pub sources: Vec<Slot>,
}

impl Computation {
    /// Whether it works out a floating-point number, and so may make a NaN.
    pub fn makes_float(&self) -> bool {
        !self.spread.is_copying() && Format::of(self.formula.result).is_some()
    }
}

/// A rough set of registers, so that one `&` tells whether a basic block may touch an unwritten
/// value. A register that starts unset, or is a copy of one, has a bit that few others share.
pub type Watch = u64;

/// Stands for every other register.
const OTHER_REGISTERS: Watch = 1 << 62;
/// Stands for no register, but for the blocks in which a NaN could be made.
pub const MAKES_FLOATS: Watch = 1 << 63;

#[derive(Default)]
pub struct Watches {
    /// The registers that some path reads before it writes them.
    pub unset: Vec<Slot>,
    /// By [`Slot::number`].
    bits: Vec<Option<u8>>,
}

impl Watches {
    pub fn of(&self, slot: Slot) -> Watch {
        let bit = self.bits.get(slot.number()).copied().flatten();
        bit.map_or(OTHER_REGISTERS, |bit| 1 << bit)
    }
}

impl Function {
    /// Whether `slot` is a literal, or a register that only serves `block` as a copy of one.
    pub fn is_constant(&self, slot: Slot, block: &Block) -> bool {
        let is_literal = |slot| {
            (self.presets.iter()).any(|it| matches!(*it, (at, Preset::Constant(_)) if at == slot))
        };
        let mut writers = block.ops.iter().filter(|op| op.writes().contains(&slot));
        let copies_literal = |op: &Op| {
            op.computation().is_some_and(|copy| {
                copy.spread.is_copying() && copy.sources.iter().all(|&it| is_literal(it))
            })
        };
        is_literal(slot) || (slot.scratch && writers.all(copies_literal))
    }
}

impl Op {
    pub fn computation(&self) -> Option<&Computation> {
        match self {
            Self::Compute(_, computation) | Self::Divide(_, computation) => Some(computation),
            _ => None,
        }
    }

    pub fn reads(&self) -> Vec<Slot> {
        match self {
            Self::Offload(offload) => offload
                .deciders()
                .chain(offload.data.iter().copied())
                .collect(),
            Self::Compute(_, computation) | Self::Divide(_, computation) => {
                computation.sources.clone()
            }
            Self::Access(access) => {
                let values = match &access.action {
                    Action::Load(_) => &[][..],
                    Action::Store(sources) => sources,
                    Action::Update { operands, .. } => operands,
                };
                [&[access.base], values].concat()
            }
            Self::Sample(sample) => [&[sample.texture], &sample.coordinates[..]].concat(),
            Self::Fence(..) | Self::Clock(_) | Self::Builtin(_) | Self::Named(_) => Vec::new(),
        }
    }

    /// The register that each element of its result goes to.
    pub fn results(&self) -> [Option<Slot>; 4] {
        let only = |result| [result, None, None, None];
        match self {
            Self::Compute(_, computation) | Self::Divide(_, computation) => {
                only(Some(computation.result))
            }
            Self::Access(access) => match &access.action {
                Action::Load(elements) => std::array::from_fn(|index| elements.get(index)?.0),
                Action::Store(_) => only(None),
                Action::Update { result, .. } => only(*result),
            },
            Self::Sample(sample) => std::array::from_fn(|index| sample.results[index]),
            Self::Clock(result) => only(Some(*result)),
            Self::Fence(..) | Self::Builtin(_) | Self::Named(_) | Self::Offload(_) => only(None),
        }
    }

    /// Those, or the results of an offload, which may be many more.
    pub fn writes(&self) -> Vec<Slot> {
        match self {
            Self::Offload(offload) => offload.results.clone(),
            _ => self.results().into_iter().flatten().collect(),
        }
    }
}

impl Exit {
    /// The registers that decide where a thread goes next, or whom it waits for.
    pub fn deciders(&self) -> [Option<Slot>; 3] {
        match self {
            Self::Branch {
                condition: slot, ..
            }
            | Self::Switch { index: slot, .. } => [Some(*slot), None, None],
            Self::Call(call, _) => match call.callee {
                Callee::Pointer(slot) => [Some(slot), None, None],
                Callee::Direct(_) => [None; 3],
            },
            Self::Barrier(barrier, _) => {
                let predicate = barrier.tally.map(|(_, predicate, _)| predicate);
                [Some(barrier.number), barrier.threads, predicate]
            }
            Self::Collective(collective, _) => [Some(collective.members), None, None],
            Self::Jump(_) | Self::Return | Self::Finish | Self::Trap => [None; 3],
        }
    }

    pub fn reads(&self) -> Vec<Slot> {
        let mut reads: Vec<Slot> = self.deciders().into_iter().flatten().collect();
        if let Self::Collective(collective, _) = self {
            reads.extend(&collective.operands);
        }
        reads
    }

    pub fn results(&self) -> [Option<Slot>; 4] {
        match self {
            Self::Barrier(barrier, _) => {
                [barrier.tally.map(|(.., result)| result), None, None, None]
            }
            Self::Collective(collective, _) => [collective.result, collective.flag, None, None],
            _ => [None; 4],
        }
    }
}

/// What each operation of `block` reads and writes, and then what its exit does.
fn steps(block: &Block) -> impl Iterator<Item = (Vec<Slot>, Vec<Slot>)> + '_ {
    let ops = block.ops.iter().map(|op| (op.reads(), op.writes()));
    let results = block.exit.results().into_iter().flatten().collect();
    ops.chain([(block.exit.reads(), results)])
}

/// Fills in the function's `watches`, and each block's `touches`.
pub fn watch_registers(function: &mut Function) {
    let count = 2 * function.rows.max(function.predicates) as usize;
    let unset = unset_registers(function, count);
    let (mut bits, mut given) = (vec![None; count], 0);
    let mut give_bit = |bits: &mut [Option<u8>], slot: Slot| {
        bits[slot.number()].get_or_insert_with(|| {
            given = (given + 1) % OTHER_REGISTERS.ilog2() as u8;
            given
        });
    };
    unset.iter().for_each(|&slot| give_bit(&mut bits, slot));
    let ops = function.blocks.iter().flat_map(|block| &block.ops);
    for copy in ops.filter_map(Op::computation) {
        if copy.spread.is_copying()
            && copy
                .sources
                .iter()
                .any(|slot| bits[slot.number()].is_some())
        {
            give_bit(&mut bits, copy.result);
        }
    }

    let watches = Watches { unset, bits };
    for block in &mut function.blocks {
        let slots = steps(block).flat_map(|(reads, results)| reads.into_iter().chain(results));
        let registers = slots.fold(0, |sum, slot| sum | watches.of(slot));
        let makes_floats = block
            .ops
            .iter()
            .filter_map(Op::computation)
            .any(Computation::makes_float);
        block.touches = registers | if makes_floats { MAKES_FLOATS } else { 0 };
    }
    function.watches = watches;
}

/// The blocks that write a register, and those that read it before they do.
#[derive(Clone, Default)]
struct Occurrences {
    slot: Option<Slot>,
    writers: Vec<usize>,
    readers: Vec<usize>,
}

/// The registers that are live at the function's entry, other than its presets.
fn unset_registers(function: &Function, count: usize) -> Vec<Slot> {
    let mut registers = vec![Occurrences::default(); count];
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        for (reads, results) in steps(block) {
            for slot in reads {
                let register = &mut registers[slot.number()];
                if register.writers.last() != Some(&index) {
                    register.slot = Some(slot);
                    register.readers.push(index);
                }
            }
            for slot in results {
                registers[slot.number()].writers.push(index);
            }
        }
        for next in block.exit.successors() {
            predecessors[next as usize].push(index);
        }
    }
    for (slot, _) in &function.presets {
        registers[slot.number()].slot = None;
    }

    // For each block, the last register whose search backwards must not enter it.
    let mut closed = vec![usize::MAX; function.blocks.len()];
    let mut reaches_entry = |number: usize, register: Occurrences| {
        register
            .writers
            .iter()
            .for_each(|&block| closed[block] = number);
        let mut pending = register.readers;
        while let Some(block) = pending.pop() {
            if block == 0 {
                return true;
            }
            let before = predecessors[block].iter();
            pending.extend(
                before.filter(|&&block| std::mem::replace(&mut closed[block], number) != number),
            );
        }
        false
    };
    (registers.into_iter().enumerate())
        .filter_map(|(number, register)| register.slot.filter(|_| reaches_entry(number, register)))
        .collect()
}

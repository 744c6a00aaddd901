//! Resolved instructions to operations in basic blocks.

mod arithmetic;
mod asynchronous;
mod builder;
mod control;
mod layout;
mod loads;
mod matrices;
mod memory;
mod operands;
mod operations;
mod products;
mod texture;

use super::resolve::{Arg, Body, LABEL};
use super::usage::Usage;
use super::{
    aliases, order, provenance, roles, surfaces, watch, Exit, Expressions, Function, Preset,
    SharedVariable,
};
use crate::arith::Modifiers;
use crate::ptx::{self, Result};
use builder::Lowering;
use loads::Loads;

pub fn lower(source: &ptx::Function, body: &Body, shared: &[SharedVariable]) -> Result<Function> {
    let usage = Usage::of(body);
    let function = Function {
        parameters: body.parameters.clone(),
        results: body.results.clone(),
        frame_bytes: body.frame_bytes,
        written_through: provenance::written_through(body, &usage),
        ..Function::named_as(source)
    };
    let (loads, slots) = (Loads::of(body, &usage), vec![None; body.registers.len()]);
    let (presets, labels) = Default::default();
    let mut lowering = Lowering {
        body,
        shared,
        usage,
        loads,
        function,
        slots,
        presets,
        carry: None,
        labels,
        current: 0,
        index: 0,
    };
    lowering.new_block();
    for index in 0..body.lines.len() {
        lowering.index = index;
        lowering.guarded()?;
    }
    let mut function = lowering.function;
    function.expressions = Expressions::of(body, &lowering.usage, &lowering.slots);
    function.blocks = order::in_order(function.blocks);
    aliases::name_accesses(&mut function);
    roles::assign(body, &lowering.usage, &mut function);
    watch::watch_registers(&mut function);
    // These get their bits only now, so that they have been taken for unset.
    for &(register, bits) in &body.folded {
        let preset = lowering.slots[register].map(|slot| (slot, Preset::Constant(bits)));
        function.presets.extend(preset);
    }
    Ok(function)
}

impl Lowering<'_, '_> {
    /// A guard becomes a branch round the instruction.
    fn guarded(&mut self) -> Result<()> {
        let line = self.line();
        // Fusing may have made several lines of one instruction.
        if line.name() != LABEL && self.block().instructions.last() != Some(&line.site) {
            self.block().instructions.push(line.site);
        }
        let Some(guard) = &line.guard else {
            return self.instruction();
        };
        let (condition, negated) = match *guard {
            Arg::Not(register) => (
                self.source(&Arg::Register(register), ptx::Type::PRED)?,
                true,
            ),
            _ => (self.source(guard, ptx::Type::PRED)?, false),
        };
        let after = self.new_block();
        let jump = match (line.name(), &line.operands[..]) {
            ("bra", [target]) => Some(self.label(target)?),
            _ => None,
        };
        let inside = jump.unwrap_or_else(|| self.new_block());
        let (then, otherwise) = if negated {
            (after, inside)
        } else {
            (inside, after)
        };
        self.end_before(
            Exit::Branch {
                condition,
                then,
                otherwise,
            },
            if jump.is_some() { after } else { inside },
        );
        if jump.is_none() {
            self.instruction()?;
            self.end_before(Exit::Jump(after), after);
        }
        Ok(())
    }

    fn instruction(&mut self) -> Result<()> {
        let line = self.line();
        let merged = line
            .reads()
            .into_iter()
            .any(|register| self.usage.writers[register].len() > 1);
        self.block().reads_merged_value |= merged;
        if let count @ 1.. = operations::of(line) {
            self.block().arithmetic.push((line.site, count));
        }
        let (name, mut modifiers) = Modifiers::split(&line.opcode);
        let (m, operands) = (&mut modifiers, &line.operands[..]);
        match name {
            LABEL => {
                let block = self.label(&operands[0])?;
                self.end_before(Exit::Jump(block), block);
            }
            "ld" | "ldu" | "st" | "atom" | "red" => self.access(name, m, operands)?,
            "cvta" | "isspacep" => self.address_conversion(name, m, operands)?,
            "tex" | "tld4" => self.texture(name, m, operands)?,
            surfaces::ADDRESS => self.surface_address(m, operands)?,
            "membar" | "fence" => self.fence(m)?,
            "ldmatrix" | "stmatrix" | "movmatrix" => self.move_matrices(name, m, operands)?,
            "wmma" if !line.has("mma") => self.move_fragment(m, operands)?,
            "mma" | "wmma" => self.warp_product(m, operands)?,
            "wgmma" => self.warpgroup(m, operands)?,
            "cp" => self.asynchronous_copy(m, operands)?,
            "mbarrier" => self.mbarrier(m, operands)?,
            "elect" => self.elect(m, operands)?,
            // Registers are never short here.
            "setmaxnreg" => return Ok(()),
            "bra" | "brx" | "ret" | "exit" | "trap" | "call" => self.jump(name, m, operands)?,
            "barrier" if line.has("cluster") => return self.unsupported(),
            "bar" | "barrier" if !line.has("warp") => self.barrier(name, m, operands)?,
            "bar" | "shfl" | "vote" | "match" | "redux" => self.collective(name, m, operands)?,
            // Hints about time and caches, which change no result.
            // A kernel starts only when the one before it has ended, so the last has no wait to make.
            "nanosleep" | "prefetch" | "prefetchu" | "griddepcontrol" => return Ok(()),
            _ => return self.arithmetic(name, m, operands),
        }
        self.understood(modifiers.is_empty().then_some(()))
    }
}

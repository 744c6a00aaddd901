//! Resolved instructions to operations in basic blocks.

mod arithmetic;
mod control;
mod memory;
mod operands;

use super::resolve::{Arg, Body, Line, LABEL};
use super::usage::Usage;
use super::{order, provenance, Block, Exit, Function, Op, Preset};
use crate::arith::Modifiers;
use crate::exec::{Slot, Width};
use crate::ptx::{self, Error, Result};
use std::collections::HashMap;

struct Lowering<'b, 'a> {
    body: &'b Body<'a>,
    usage: Usage,
    loads: memory::Loads,
    function: Function,
    slots: Vec<Option<Slot>>,
    presets: HashMap<(Preset, Width), Slot>,
    /// The carry flag of `add.cc` and its kin.
    carry: Option<Slot>,
    labels: HashMap<usize, u32>,
    /// The block being filled, and the line being lowered.
    current: u32,
    index: usize,
}

pub fn lower(source: &ptx::Function, body: &Body) -> Result<Function> {
    let usage = Usage::of(body);
    let function = Function {
        parameters: body.parameters.clone(),
        results: body.results.clone(),
        frame_bytes: body.frame_bytes,
        written_through: provenance::written_through(body, &usage),
        ..Function::named_as(source)
    };
    let (loads, slots) = (memory::Loads::of(body, &usage), vec![None; body.registers.len()]);
    let (presets, labels) = Default::default();
    let mut lowering =
        Lowering { body, usage, loads, function, slots, presets, carry: None, labels, current: 0, index: 0 };
    lowering.new_block();
    for index in 0..body.lines.len() {
        lowering.index = index;
        lowering.guarded()?;
    }
    let mut function = lowering.function;
    function.blocks = order::in_order(function.blocks);
    Ok(function)
}

impl<'b, 'a> Lowering<'b, 'a> {
    fn line(&self) -> &'b Line<'a> {
        &self.body.lines[self.index]
    }

    fn unsupported<T>(&self) -> Result<T> {
        Err(Error::unsupported(self.line().number, format_args!("the instruction `{:.80}`", self.line().opcode)))
    }

    fn malformed<T>(&self) -> Result<T> {
        Err(Error::invalid(self.line().number, format!("wrong operands for `{:.80}`", self.line().opcode)))
    }

    fn understood<T>(&self, part: Option<T>) -> Result<T> {
        part.map_or_else(|| self.unsupported(), Ok)
    }

    fn new_block(&mut self) -> u32 {
        let site = self.line().site;
        let block = Block {
            ops: Vec::new(),
            exit: Exit::Trap,
            instructions: Vec::new(),
            site,
            cost: 1,
            reads_merged_value: false,
            precedes_meeting: false,
        };
        self.function.blocks.push(block);
        self.function.blocks.len() as u32 - 1
    }

    fn block(&mut self) -> &mut Block {
        &mut self.function.blocks[self.current as usize]
    }

    fn label(&mut self, arg: &Arg) -> Result<u32> {
        let &Arg::Label(label) = arg else { return self.malformed() };
        let block = self.labels.get(&label).copied().unwrap_or_else(|| self.new_block());
        self.labels.insert(label, block);
        Ok(block)
    }

    fn push(&mut self, op: Op) {
        // Roughly in proportion to the time taken, so that a budget is the same wait for any loop.
        let cost = if matches!(op, Op::Compute(_)) { 1 } else { 32 };
        let block = self.block();
        block.cost = block.cost.saturating_add(cost);
        block.ops.push(op);
    }

    /// Ends the block with `exit`, which is told the number of the block that follows.
    fn end(&mut self, exit: impl FnOnce(u32) -> Exit) {
        let next = self.new_block();
        self.end_before(exit(next), next);
    }

    fn end_before(&mut self, exit: Exit, next: u32) {
        let site = self.line().site;
        let block = self.block();
        block.cost = block.cost.saturating_add(if exit.is_meeting() { 32 } else { 0 });
        (block.exit, block.site) = (exit, site);
        self.current = next;
    }

    /// A guard becomes a branch round the instruction.
    fn guarded(&mut self) -> Result<()> {
        let line = self.line();
        // Fusing may have made several lines of one instruction.
        if line.name() != LABEL && self.block().instructions.last() != Some(&line.site) {
            self.block().instructions.push(line.site);
        }
        let Some(guard) = &line.guard else { return self.instruction() };
        let (condition, negated) = match *guard {
            Arg::Not(register) => (self.source(&Arg::Register(register), ptx::Type::PRED)?, true),
            _ => (self.source(guard, ptx::Type::PRED)?, false),
        };
        let after = self.new_block();
        let jump = match (line.name(), &line.operands[..]) {
            ("bra", [target]) => Some(self.label(target)?),
            _ => None,
        };
        let inside = jump.unwrap_or_else(|| self.new_block());
        let (then, otherwise) = if negated { (after, inside) } else { (inside, after) };
        self.end_before(Exit::Branch { condition, then, otherwise }, if jump.is_some() { after } else { inside });
        if jump.is_none() {
            self.instruction()?;
            self.end_before(Exit::Jump(after), after);
        }
        Ok(())
    }

    fn instruction(&mut self) -> Result<()> {
        let line = self.line();
        let merged = line.reads().into_iter().any(|register| self.usage.writers[register].len() > 1);
        self.block().reads_merged_value |= merged;
        let (name, mut modifiers) = Modifiers::split(&line.opcode);
        let (m, operands) = (&mut modifiers, &line.operands[..]);
        match name {
            LABEL => {
                let block = self.label(&operands[0])?;
                self.end_before(Exit::Jump(block), block);
            }
            "ld" | "ldu" | "st" | "atom" | "red" => self.access(name, m, operands)?,
            "cvta" | "isspacep" => self.address_conversion(name, m, operands)?,
            "tex" => self.sample(m, operands)?,
            "membar" | "fence" => self.fence(m)?,
            "bra" | "brx" | "ret" | "exit" | "trap" | "call" => self.jump(name, m, operands)?,
            "bar" | "barrier" if !line.has("warp") => self.barrier(name, m, operands)?,
            "bar" | "shfl" | "vote" | "match" | "redux" => self.collective(name, m, operands)?,
            // Hints about time and caches, which change no result.
            "nanosleep" | "prefetch" | "prefetchu" => return Ok(()),
            _ => return self.arithmetic(name, m, operands),
        }
        self.understood(modifiers.is_empty().then_some(()))
    }
}

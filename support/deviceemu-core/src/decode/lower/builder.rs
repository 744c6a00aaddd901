//! A function as it is being lowered, and how to add to its basic blocks.

use super::loads::Loads;
use crate::decode::features::feature_of;
use crate::decode::resolve::{Arg, Body, Line};
use crate::decode::usage::Usage;
use crate::decode::{Block, Exit, Function, Op, Preset, SharedVariable};
use crate::ptx::{Error, Result};
use crate::registers::{Slot, Width};
use std::collections::HashMap;

pub struct Lowering<'b, 'a> {
    pub body: &'b Body<'a>,
    pub shared: &'b [SharedVariable],
    pub usage: Usage,
    pub loads: Loads,
    pub function: Function,
    pub slots: Vec<Option<Slot>>,
    pub presets: HashMap<(Preset, Width), Slot>,
    /// The carry flag of `add.cc` and its kin.
    pub carry: Option<Slot>,
    pub labels: HashMap<usize, u32>,
    /// The block being filled, and the line being lowered.
    pub current: u32,
    pub index: usize,
}

impl<'b, 'a> Lowering<'b, 'a> {
    pub fn line(&self) -> &'b Line<'a> {
        &self.body.lines[self.index]
    }

    pub fn unsupported<T>(&self) -> Result<T> {
        let Line { opcode, number, .. } = self.line();
        let feature = feature_of(opcode).map_or(String::new(), |feature| format!("{feature}: "));
        Err(Error::unsupported(
            *number,
            format_args!("{feature}the instruction `{opcode:.80}`"),
        ))
    }

    pub fn malformed<T>(&self) -> Result<T> {
        Err(Error::invalid(
            self.line().number,
            format!("wrong operands for `{:.80}`", self.line().opcode),
        ))
    }

    pub fn understood<T>(&self, part: Option<T>) -> Result<T> {
        part.map_or_else(|| self.unsupported(), Ok)
    }

    pub fn new_block(&mut self) -> u32 {
        let site = self.line().site;
        let block = Block {
            ops: Vec::new(),
            exit: Exit::Trap,
            instructions: Vec::new(),
            arithmetic: Vec::new(),
            site,
            cost: 1,
            reads_merged_value: false,
            precedes_sync: false,
            touches: 0,
        };
        self.function.blocks.push(block);
        self.function.blocks.len() as u32 - 1
    }

    pub fn block(&mut self) -> &mut Block {
        &mut self.function.blocks[self.current as usize]
    }

    pub fn label(&mut self, arg: &Arg) -> Result<u32> {
        let &Arg::Label(label) = arg else {
            return self.malformed();
        };
        let block = self
            .labels
            .get(&label)
            .copied()
            .unwrap_or_else(|| self.new_block());
        self.labels.insert(label, block);
        Ok(block)
    }

    pub fn push(&mut self, op: Op) {
        // Roughly in proportion to the time taken, so that a budget is the same wait for any loop.
        let cost = if matches!(op, Op::Compute(..) | Op::Divide(..)) {
            1
        } else {
            32
        };
        let block = self.block();
        block.cost = block.cost.saturating_add(cost);
        block.ops.push(op);
    }

    /// Ends the block with `exit`, which is told the number of the block that follows.
    pub fn end(&mut self, exit: impl FnOnce(u32) -> Exit) {
        let next = self.new_block();
        self.end_before(exit(next), next);
    }

    pub fn end_before(&mut self, exit: Exit, next: u32) {
        let site = self.line().site;
        let block = self.block();
        block.cost = block
            .cost
            .saturating_add(if exit.is_sync_point() { 32 } else { 0 });
        (block.exit, block.site) = (exit, site);
        self.current = next;
    }
}

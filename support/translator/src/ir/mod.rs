//! The part of LLVM IR that kernels use, as data. Names are borrowed from the text.

mod instruction;
mod types;

use std::collections::HashMap;

use crate::error::{Position, Result};

pub use instruction::{Access, Address, Instruction, Op, Term, Typed, Value};
pub use types::{Space, Type};

pub struct Module<'a> {
    /// Such as `sm_70`.
    pub target: &'a str,
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    pub locations: Locations,
}

pub struct Variable<'a> {
    pub name: &'a str,
    /// Whether the host can look it up.
    pub is_visible: bool,
    pub space: Space,
    /// An error here counts only if the variable is needed.
    pub contents: Result<Contents<'a>>,
}

pub struct Contents<'a> {
    pub ty: Type,
    pub align: u64,
    /// `None` for one that is `extern`.
    pub initial: Option<Value<'a>>,
}

impl Contents<'_> {
    /// The alignment that it is given. Where that takes no padding, it suits the widest access.
    pub fn placed_align(&self) -> u64 {
        match self.initial.is_none() || self.ty.size().is_multiple_of(16) {
            true => self.align.max(16),
            false => self.align,
        }
    }
}

/// A function that has a body.
pub struct Function<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    /// An error here counts only if the function is needed.
    pub signature: Result<Signature<'a>>,
    /// The text of its attributes, which hold its launch bounds.
    pub attributes: &'a str,
    pub location: Option<LocationId>,
    pub blocks: Vec<Block<'a>>,
}

pub struct Signature<'a> {
    pub result: Type,
    pub parameters: Vec<Parameter<'a>>,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    pub ty: Type,
    /// For a struct that is passed by value, and so appears as a pointer: its size and alignment.
    pub by_value: Option<(u64, u64)>,
    /// Whether nothing is written through it.
    pub is_read_only: bool,
    /// Whether it is `__restrict__`.
    pub is_restricted: bool,
}

pub struct Block<'a> {
    pub label: &'a str,
    pub instructions: Vec<Instruction<'a>>,
}

impl<'a> Function<'a> {
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &Instruction<'a>> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn instructions_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Instruction<'a>> {
        (self.blocks.iter_mut()).flat_map(|block| &mut block.instructions)
    }

    pub fn parameters(&self) -> &[Parameter<'a>] {
        self.signature.as_ref().map_or(&[], |it| &it.parameters)
    }

    /// The instruction that makes each value.
    pub fn definitions(&self) -> Definitions<'_, 'a> {
        let named = self.instructions().filter_map(|it| Some((it.result?, it)));
        Definitions(named.collect())
    }
}

pub struct Definitions<'f, 'a>(HashMap<&'a str, &'f Instruction<'a>>);

impl<'f, 'a> Definitions<'f, 'a> {
    /// What makes `value`, whether that is an instruction or a constant expression.
    pub fn of<'v>(&self, value: &'v Value<'a>) -> Option<&'v Op<'a>>
    where
        'f: 'v,
    {
        match value {
            Value::Local(name) => self.0.get(name).map(|it| &it.op),
            Value::Expression(op) => Some(op),
            _ => None,
        }
    }
}

/// The number of a node of metadata.
pub type LocationId = u32;

/// Only those that have a line.
pub type Locations = HashMap<LocationId, Location>;

pub struct Location {
    pub position: Position,
    /// The call that this code was inlined at.
    pub inlined_at: Option<LocationId>,
}

//! The syntax tree. It is flat: a scope is a pair of statements, so that no text can make a
//! walk over it recurse deeply.

use super::{Kind, Space, Type};
use std::collections::HashMap;
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Module<'a> {
    pub text: &'a str,
    /// The number in `.target sm_70`.
    pub target: u32,
    /// It ends in `a`, as `sm_90a` does: the module is for that architecture alone.
    pub is_specific: bool,
    /// Compiled with `-G`.
    pub debug: bool,
    pub variables: Vec<Variable<'a>>,
    /// Definitions only; a declaration says nothing that its calls do not.
    pub functions: Vec<Function<'a>>,
    pub files: HashMap<u32, &'a str>,
    pub locations: Vec<Location>,
    /// Where its `.address_size` ends, in bytes.
    pub header_end: usize,
    pub declarations: Vec<Declaration<'a>>,
}

/// What the linker needs of a function or a variable, which may or may not be defined here.
#[derive(Debug)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub is_definition: bool,
    pub is_shared: bool,
    /// A variable's bytes, if they are given, or those of a function's results and parameters.
    pub sizes: Option<Vec<u64>>,
    /// Its bytes of the text. It has none if it shares its statement with other names.
    pub span: Range<usize>,
}

/// Which texts know a name. A definition gives way to one that comes later in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    Local,
    External,
    Weak,
    Visible,
}

/// A `.loc` directive.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// The earlier location that this code was inlined at.
    pub inlined_at: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub line: u32,
    pub space: Space,
    pub ty: Type,
    pub bytes: u64,
    pub align: u64,
    /// The 5 of `%r<5>`, which declares `%r0` to `%r4`.
    pub numbered: Option<u64>,
    pub external: bool,
    pub managed: bool,
    /// One entry for each element, from the first.
    pub initial: Vec<Initial<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Initial<'a> {
    Number(Literal),
    /// A symbol's address plus `offset`, shifted right by `shift` bits.
    Address {
        symbol: &'a str,
        offset: i64,
        shift: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(u64),
    Single(u32),
    Double(f64),
}

impl Literal {
    /// Its bits as an operand of type `ty`.
    pub fn bits(self, ty: Type) -> u64 {
        match (self, ty) {
            (Self::Integer(n), Type::F32) => (n as i64 as f32).to_bits().into(),
            (Self::Integer(n), Type::F64) => (n as i64 as f64).to_bits(),
            (Self::Integer(n), _) if ty.kind == Kind::Predicate => (n != 0).into(),
            (Self::Integer(n), _) => n,
            (Self::Single(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
            (Self::Single(bits), _) => bits.into(),
            (Self::Double(x), Type { bits: 64, .. }) => x.to_bits(),
            (Self::Double(x), _) => (x as f32).to_bits().into(),
        }
    }
}

#[derive(Debug, Default)]
pub struct Function<'a> {
    pub name: &'a str,
    pub line: u32,
    pub is_kernel: bool,
    pub results: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    /// The product of `.maxntid`, which is what `__launch_bounds__` becomes.
    pub most_threads: Option<u64>,
    /// `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    /// It says that its blocks come in clusters, as `__cluster_dims__` does.
    pub needs_cluster: bool,
    pub body: Vec<Statement<'a>>,
}

#[derive(Debug)]
pub enum Statement<'a> {
    OpenScope,
    CloseScope,
    Declare(Variable<'a>),
    Label(&'a str),
    /// A named list of labels, for `brx.idx`.
    BranchTargets(&'a str, Vec<&'a str>),
    Instruction(Instruction<'a>),
}

#[derive(Debug)]
pub struct Instruction<'a> {
    pub line: u32,
    /// An index into [`Module::locations`].
    pub location: Option<usize>,
    pub guard: Option<Operand<'a>>,
    /// With its modifiers: `ld.global.u32`.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Debug)]
pub enum Operand<'a> {
    /// A register, variable, function or label, and an offset from it.
    Name(&'a str, i64),
    /// `!p`.
    Not(&'a str),
    Number(Literal),
    /// `{a, b}`, `(a, b)` or `a|b`.
    List(Vec<Operand<'a>>),
    /// `[a+4]`, or a texture's `[t, {x, y}]`: the base, then any coordinates.
    Address(Box<Operand<'a>>, Vec<Operand<'a>>),
}

impl Function<'_> {
    /// For each instruction that has one, its index among the module's locations.
    pub fn locations(&self) -> impl Iterator<Item = usize> + '_ {
        self.instructions()
            .filter_map(|instruction| instruction.location)
    }

    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &Instruction<'_>> {
        self.body.iter().filter_map(|statement| match statement {
            Statement::Instruction(instruction) => Some(instruction),
            _ => None,
        })
    }
}

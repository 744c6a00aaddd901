//! Instructions, and the values that they work on.

use super::{LocationId, Type};
use crate::error::Error;

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    /// A parameter, or an instruction's result.
    Local(&'a str),
    /// The address of a variable or a function.
    Global(&'a str),
    /// A scalar constant. The bits beyond its width are zeros.
    Bits(u64),
    /// All zeros, of any type.
    Zero,
    /// What a variable holds before it is written: `undef` or `poison`.
    Unwritten,
    /// A constant struct or array.
    Members(Vec<Typed<'a>>),
    /// A constant that is worked out from an address.
    Expression(Box<Op<'a>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Typed<'a> {
    pub ty: Type,
    pub value: Value<'a>,
}

impl Typed<'_> {
    /// The value of an integer constant, with its sign.
    pub fn constant(&self) -> Option<i64> {
        let unused = 64 - self.ty.bits().max(1);
        match self.value {
            Value::Bits(bits) => Some((bits << unused) as i64 >> unused),
            Value::Zero => Some(0),
            _ => None,
        }
    }
}

/// What `getelementptr` works out: a pointer, plus some multiples of indices, plus a constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Address<'a> {
    pub base: Typed<'a>,
    pub terms: Vec<Term<'a>>,
    pub offset: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term<'a> {
    pub index: Typed<'a>,
    /// How the index is widened to 64 bits.
    pub is_signed: bool,
    pub scale: i64,
}

/// What a load and a store have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Access<'a> {
    pub pointer: Typed<'a>,
    pub align: u64,
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op<'a> {
    /// Arithmetic or logic, by LLVM's name for it, with flags such as `contract`.
    Binary {
        name: &'a str,
        flags: Vec<&'a str>,
        operands: [Typed<'a>; 2],
    },
    Negate(Typed<'a>),
    /// `icmp` or `fcmp`, with its condition.
    Compare(&'a str, [Typed<'a>; 2]),
    /// A conversion to the instruction's type, by LLVM's name for it.
    Cast(&'a str, Typed<'a>),
    /// A condition, and the values for true and for false.
    Select([Typed<'a>; 3]),
    Copy(Typed<'a>),
    Address(Address<'a>),
    /// Room for a local variable.
    Allocate {
        size: u64,
        align: u64,
    },
    Load(Access<'a>),
    Store(Access<'a>, Typed<'a>),
    /// A member of an aggregate, which starts at this one of its scalars.
    Extract(Typed<'a>, usize),
    /// An aggregate, and a new member for it, which starts at this one of its scalars.
    Insert([Typed<'a>; 2], usize),
    /// The value for each block that may have come before.
    Phi(Vec<(&'a str, Typed<'a>)>),
    Call {
        callee: Typed<'a>,
        arguments: Vec<Typed<'a>>,
        /// What is known of each argument's alignment, if it is a pointer.
        aligns: Vec<u64>,
    },
    /// Inline PTX.
    Asm {
        text: String,
        constraints: String,
        arguments: Vec<Typed<'a>>,
    },
    Jump(&'a str),
    /// A condition, and the labels for true and for false.
    Branch(Typed<'a>, [&'a str; 2]),
    Switch {
        value: Typed<'a>,
        cases: Vec<(Typed<'a>, &'a str)>,
        default: &'a str,
    },
    Return(Option<Typed<'a>>),
    Unreachable,
    /// One that could not be read. That counts only if its function is needed.
    Refused(Error),
}

#[derive(Clone, Debug)]
pub struct Instruction<'a> {
    pub result: Option<&'a str>,
    /// The result's.
    pub ty: Type,
    pub op: Op<'a>,
    pub location: Option<LocationId>,
}

impl<'a> Op<'a> {
    pub fn operands(&self) -> Vec<&Typed<'a>> {
        match self {
            Self::Binary { operands, .. }
            | Self::Compare(_, operands)
            | Self::Insert(operands, _) => operands.iter().collect(),
            Self::Negate(operand)
            | Self::Cast(_, operand)
            | Self::Copy(operand)
            | Self::Extract(operand, _)
            | Self::Branch(operand, _)
            | Self::Switch { value: operand, .. } => vec![operand],
            Self::Select(operands) => operands.iter().collect(),
            Self::Address(Address { base, terms, .. }) => {
                (terms.iter().map(|term| &term.index).chain([base])).collect()
            }
            Self::Load(access) => vec![&access.pointer],
            Self::Store(access, value) => vec![value, &access.pointer],
            Self::Phi(choices) => choices.iter().map(|(_, value)| value).collect(),
            Self::Call {
                callee, arguments, ..
            } => arguments.iter().chain([callee]).collect(),
            Self::Asm { arguments, .. } => arguments.iter().collect(),
            Self::Return(value) => value.iter().collect(),
            Self::Allocate { .. } | Self::Jump(_) | Self::Unreachable | Self::Refused(_) => vec![],
        }
    }

    /// The names of the operands that are not constants.
    pub fn reads(&self) -> impl Iterator<Item = &'a str> + '_ {
        (self.operands().into_iter()).filter_map(|operand| match operand.value {
            Value::Local(name) => Some(name),
            _ => None,
        })
    }

    /// For a call of one of LLVM's own functions, its name without `llvm.`.
    pub fn intrinsic(&self) -> Option<&'a str> {
        match self {
            Self::Call { callee, .. } => match callee.value {
                Value::Global(name) => name.strip_prefix("llvm."),
                _ => None,
            },
            _ => None,
        }
    }
}

//! What each arithmetic instruction computes, for one thread. This is the definition;
//! `exec::wide` has faster forms of the common ones, which are tested against it.

mod atomic;
mod compare;
mod convert;
mod float;
mod integer;
mod modifiers;
mod soft;

pub use atomic::Atomic;
pub use compare::{Comparison, Logic};
pub use modifiers::Modifiers;
pub use soft::{Format, Rounding};

use crate::ptx::Type;

/// A pure function of up to four operands. They come extended by [`Type::extend`], and the
/// result's spare bits may hold anything.
pub struct Formula {
    pub result: Type,
    pub sources: Vec<Type>,
    pub apply: Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>,
}

fn formula(result: Type, sources: &[Type], apply: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Option<Formula> {
    Some(Formula { result, sources: sources.to_vec(), apply: Box::new(apply) })
}

impl Formula {
    /// The formula of a whole opcode, such as `mul.hi.s32`, if every part of it is understood.
    pub fn of(opcode: &str) -> Option<Self> {
        let (name, mut modifiers) = Modifiers::split(opcode);
        let m = &mut modifiers;
        let ty = m.ty()?;
        let found = match name {
            "mov" => formula(ty, &[ty], |[a, ..]| a),
            "selp" => formula(ty, &[ty, ty, Type::PRED], |[a, b, c, _]| if c != 0 { a } else { b }),
            "cvt" => convert::cvt(ty, m),
            "setp" | "set" | "slct" | "testp" => compare::formula_of(name, ty, m),
            _ if Format::of(ty).is_some() => float::formula_of(name, ty, m),
            _ => integer::formula_of(name, ty, m),
        };
        found.filter(|_| modifiers.is_empty())
    }

    /// For an opcode with a carry, such as `addc.cc.u32`: the sum and the carry out. Both take
    /// the carry in as one more operand.
    pub fn with_carry(opcode: &str) -> Option<[Self; 2]> {
        Some([integer::carrying(opcode, false)?, integer::carrying(opcode, true)?])
    }

    pub fn evaluate(&self, mut operands: [u64; 4]) -> u64 {
        for (operand, ty) in operands.iter_mut().zip(&self.sources) {
            *operand = ty.extend(*operand);
        }
        self.result.extend((self.apply)(operands))
    }
}

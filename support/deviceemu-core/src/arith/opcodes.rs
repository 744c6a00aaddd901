//! From an opcode to its formula. Each family of instructions has a file beside this one.

use super::formula::{formula, Formula};
use super::{compare, convert, float, integer, Format, Modifiers};
use crate::ptx::Type;

impl Formula {
    /// The formula of a whole opcode, such as `mul.hi.s32`, if every part of it is understood.
    pub fn of(opcode: &str) -> Option<Self> {
        let (name, mut modifiers) = Modifiers::split(opcode);
        let m = &mut modifiers;
        let ty = m.ty()?;
        let found = match name {
            "mov" => formula(ty, &[ty], |[a, ..]| a),
            "selp" => formula(
                ty,
                &[ty, ty, Type::PRED],
                |[a, b, c, _]| if c != 0 { a } else { b },
            ),
            "cvt" if ty == Type::F32 && m.flag("tf32") => convert::cvt_to_tf32(m),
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
        Some([
            integer::carrying(opcode, false)?,
            integer::carrying(opcode, true)?,
        ])
    }
}

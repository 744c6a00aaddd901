//! Conversions between scalar types.

use super::code::{sign, width, Kind};
use super::function::Writer;
use crate::error::{Error, Result};
use crate::ir::{Type, Typed};

impl<'a> Writer<'_, 'a> {
    pub fn cast(&mut self, name: &str, operand: &Typed<'a>, to: &Type) -> Result<String> {
        let (from, value) = (&operand.ty, self.scalar(operand)?);
        let (old, new, kind) = (width(from), width(to), Kind::of(to));
        if new == 0 {
            return Err(Error::unsupported("a conversion to an aggregate"));
        }
        let code = &mut self.code;
        Ok(match name {
            "bitcast" => code.compute(kind, &format!("mov.b{new}"), &[&value]),
            "fpext" => code.compute(kind, "cvt.f64.f32", &[&value]),
            "fptrunc" => code.compute(kind, "cvt.rn.f32.f64", &[&value]),
            "sitofp" | "uitofp" => {
                let is_signed = name == "sitofp";
                let number = code.widen(from, &value, is_signed);
                let opcode = format!("cvt.rn.f{new}.{}{old}", sign(is_signed));
                code.compute(kind, &opcode, &[&number])
            }
            "fptosi" | "fptoui" => {
                let opcode = format!("cvt.rzi.{}{new}.f{old}", sign(name == "fptosi"));
                let number = code.compute(Kind::of(&Type::Integer(new)), &opcode, &[&value]);
                code.narrow(to, &number)
            }
            // The rest are between integers and pointers.
            _ => code.resize(from, to, &value, name == "sext"),
        })
    }
}

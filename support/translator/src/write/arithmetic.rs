//! Arithmetic, logic, comparisons and choices.

use super::code::{sign, width, Kind};
use super::function::Writer;
use crate::error::{Error, Result};
use crate::ir::{Space, Type, Typed};

impl<'a> Writer<'_, 'a> {
    pub fn binary(
        &mut self,
        name: &str,
        flags: &[&str],
        [a, b]: &[Typed<'a>; 2],
    ) -> Result<String> {
        let ty = &a.ty;
        if let Type::Float(_) = ty {
            // The driver may fuse an operation that names no rounding.
            let may_fuse = flags.contains(&"contract") && name != "fdiv";
            let opcode = format!("{}{}.f", &name[1..], if may_fuse { "" } else { ".rn" });
            let (a, b) = (self.scalar(a)?, self.scalar(b)?);
            return Ok(self.code.sized(ty, &opcode, &[&a, &b]));
        }
        if let "and" | "or" | "xor" = name {
            let (kind, a, b) = (Kind::of(ty), self.scalar(a)?, self.scalar(b)?);
            return Ok((self.code).compute(kind, &format!("{name}.{}", kind.name()), &[&a, &b]));
        }
        let (opcode, is_signed) = match name {
            "add" => ("add.s", false),
            "sub" => ("sub.s", false),
            "mul" => ("mul.lo.s", false),
            "udiv" => ("div.u", false),
            "urem" => ("rem.u", false),
            "sdiv" => ("div.s", true),
            "srem" => ("rem.s", true),
            "shl" => ("shl.b", false),
            "lshr" => ("shr.u", false),
            "ashr" => ("shr.s", true),
            _ => return Err(Error::unsupported(format!("`{name}` of integers"))),
        };
        let first = self.number(a, is_signed)?;
        let second = match opcode.starts_with("sh") {
            true => self.shift_amount(b)?,
            false => self.number(b, is_signed)?,
        };
        let result = self.code.sized(ty, opcode, &[&first, &second]);
        Ok(self.code.narrow(ty, &result))
    }

    /// PTX takes it in 32 bits.
    fn shift_amount(&mut self, amount: &Typed<'a>) -> Result<String> {
        let value = self.scalar(amount)?;
        Ok(match amount.constant() {
            Some(constant @ 0..64) => constant.to_string(),
            _ => self.code.resize(&amount.ty, &Type::I32, &value, false),
        })
    }

    pub fn compare(&mut self, condition: &str, [a, b]: &[Typed<'a>; 2]) -> Result<String> {
        let (opcode, a, b) = match (&a.ty, condition.split_at_checked(1)) {
            (Type::Float(bits), split) => {
                let condition = match (condition, split) {
                    ("ord", _) => "num".into(),
                    ("uno", _) => "nan".into(),
                    (_, Some(("o", ordered))) => ordered.into(),
                    (_, Some(("u", unordered))) => format!("{unordered}u"),
                    _ => return Err(Error::unsupported(format!("the comparison `{condition}`"))),
                };
                (
                    format!("setp.{condition}.f{bits}"),
                    self.scalar(a)?,
                    self.scalar(b)?,
                )
            }
            (ty, _) => {
                let is_signed = condition.starts_with('s');
                let condition = condition.trim_start_matches(['s', 'u']);
                let opcode = format!("setp.{condition}.{}{}", sign(is_signed), width(ty));
                (
                    opcode,
                    self.number(a, is_signed)?,
                    self.number(b, is_signed)?,
                )
            }
        };
        Ok(self.code.compute(Kind::Predicate, &opcode, &[&a, &b]))
    }

    pub fn select(
        &mut self,
        [condition, yes, no]: &[Typed<'a>; 3],
        space: Space,
    ) -> Result<Vec<String>> {
        let (condition, scalars) = (self.scalar(condition)?, yes.ty.scalars());
        // This is how LLVM writes `&&` and `||`.
        let logic = match (&yes.ty, yes.constant(), no.constant()) {
            (Type::Integer(1), _, Some(0)) => Some(("and.pred", yes)),
            (Type::Integer(1), Some(-1), _) => Some(("or.pred", no)),
            _ => None,
        };
        if let Some((opcode, other)) = logic {
            let other = self.scalar(other)?;
            return Ok(vec![self.code.compute(
                Kind::Predicate,
                opcode,
                &[&condition, &other],
            )]);
        }
        let (yes, no) = (self.scalars_in(space, yes)?, self.scalars_in(space, no)?);
        let choose = |((_, ty), (yes, no)): ((u64, &Type), (String, String))| {
            let [yes, no] = [yes, no].map(|it| self.code.widen(ty, &it, false));
            let opcode = if let Type::Float(_) = ty {
                "selp.f"
            } else {
                "selp.b"
            };
            let chosen = self.code.sized(ty, opcode, &[&yes, &no, &condition]);
            match ty.bits() {
                1 => self.code.narrow(ty, &chosen),
                _ => chosen,
            }
        };
        Ok(scalars
            .into_iter()
            .zip(yes.into_iter().zip(no))
            .map(choose)
            .collect())
    }
}

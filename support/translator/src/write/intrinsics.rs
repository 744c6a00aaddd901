//! LLVM's own functions: those that the prelude calls, and those that the optimiser makes.

use super::code::{sign, width, Code, Kind};
use super::function::Writer;
use crate::error::{Error, Result};
use crate::ir::{Type, Typed};

/// Those that only tell the optimiser something.
const HINTS: [&str; 5] = ["lifetime", "assume", "invariant", "sideeffect", "donothing"];

/// Those that are one instruction on floats, whose opcode lacks only its width.
const FLOAT_OPCODES: [(&str, &str); 12] = [
    ("fma", "fma.rn.f"),
    ("fmuladd", "fma.rn.f"),
    ("fabs", "abs.f"),
    ("sqrt", "sqrt.rn.f"),
    ("minnum", "min.f"),
    ("maxnum", "max.f"),
    ("floor", "cvt.rmi.f#.f"),
    ("ceil", "cvt.rpi.f#.f"),
    ("trunc", "cvt.rzi.f#.f"),
    ("rint", "cvt.rni.f#.f"),
    ("nearbyint", "cvt.rni.f#.f"),
    ("roundeven", "cvt.rni.f#.f"),
];

impl<'a> Writer<'_, 'a> {
    /// `name` is what follows `llvm.`, and ends with the types, as in `smax.i32`.
    pub fn intrinsic(
        &mut self,
        name: &str,
        arguments: &[Typed<'a>],
        aligns: &[u64],
        ty: &Type,
    ) -> Result<Vec<String>> {
        let parts: Vec<&str> = name.split('.').collect();
        if let Some((_, opcode)) = FLOAT_OPCODES.iter().find(|it| it.0 == parts[0]) {
            let operands = arguments.iter().map(|it| self.scalar(it));
            let operands = operands.collect::<Result<Vec<_>>>()?.join(", ");
            let opcode = opcode.replace('#', &ty.bits().to_string());
            return Ok(vec![self.code.sized(ty, &opcode, &[&operands])]);
        }
        let result = match (&parts[..], arguments) {
            ([hint, ..], _) if HINTS.contains(hint) => {
                return Ok(ty.scalars().iter().map(|_| "0".into()).collect())
            }
            ([name @ ("memcpy" | "memmove" | "memset"), ..], _) => {
                self.memory_intrinsic(name, arguments, aligns)?;
                return Ok(Vec::new());
            }
            (["trap" | "debugtrap"], []) => {
                self.code.emit("trap", &[]);
                return Ok(Vec::new());
            }
            (["nvvm", "barrier", "cta", "sync", "aligned", "all"], [number]) => {
                let number = self.scalar(number)?;
                self.code.emit("bar.sync", &[&number]);
                return Ok(Vec::new());
            }
            (["nvvm", "read", "ptx", "sreg", register, axis @ ("x" | "y" | "z")], []) => self
                .code
                .sized(ty, "mov.u", &[&format!("%{register}.{axis}")]),
            (["copysign", _], [size, sign]) => {
                let (size, sign) = (self.scalar(size)?, self.scalar(sign)?);
                self.code.sized(ty, "copysign.f", &[&sign, &size])
            }
            (["is", "fpclass", _], [value, classes]) => self.has_class(value, classes)?,
            ([operation, "with", "overflow", _], [a, b]) => return self.checked(operation, a, b),
            ([operation, "sat", _], [a, b]) => self.saturating(operation, a, b)?,
            ([operation, ..], [first, ..]) if matches!(first.ty, Type::Integer(_)) => {
                let result = self.on_integers(operation, arguments, ty)?;
                result.ok_or_else(|| Error::unsupported(format!("LLVM's `llvm.{name}`")))?
            }
            _ => return Err(Error::unsupported(format!("LLVM's `llvm.{name}`"))),
        };
        Ok(vec![result])
    }

    /// `None` for one that is not known.
    fn on_integers(
        &mut self,
        name: &str,
        arguments: &[Typed<'a>],
        result: &Type,
    ) -> Result<Option<String>> {
        let (ty, is_signed) = (&arguments[0].ty, name.starts_with('s') || name == "abs");
        let (wide, spare) = (
            Type::Integer(width(ty)),
            (width(ty) - ty.bits()).to_string(),
        );
        let (bits, letter) = (ty.bits().to_string(), sign(is_signed));
        let numbers = arguments.iter().take_while(|it| it.ty == *ty);
        let numbers = numbers
            .map(|it| self.number(it, is_signed))
            .collect::<Result<Vec<_>>>()?;
        let code = &mut self.code;
        // Counts come in 32 bits.
        let count = |code: &mut Code, opcode: &str, value: &str| {
            code.compute(Kind::B32, &format!("{opcode}.b{}", width(ty)), &[value])
        };
        let (value, value_type) = match (name, &numbers[..]) {
            ("smin" | "smax" | "umin" | "umax", [a, b]) => (
                code.sized(ty, &format!("{}.{letter}", &name[1..]), &[a, b]),
                wide,
            ),
            ("abs", [a, ..]) => (code.sized(ty, "abs.s", &[a]), wide),
            ("ctpop", [a]) => (count(code, "popc", a), Type::I32),
            ("ctlz", [a, ..]) => {
                let zeros = count(code, "clz", a);
                (
                    code.sized(&Type::I32, "sub.s", &[&zeros, &spare]),
                    Type::I32,
                )
            }
            ("cttz", [a, ..]) => {
                let reversed = code.sized(ty, "brev.b", &[a]);
                let zeros = count(code, "clz", &reversed);
                (code.sized(&Type::I32, "min.u", &[&zeros, &bits]), Type::I32)
            }
            ("bitreverse", [a]) => {
                let reversed = code.sized(ty, "brev.b", &[a]);
                (code.sized(ty, "shr.u", &[&reversed, &spare]), wide)
            }
            ("bswap", [a]) => {
                let mut swapped = "0".to_owned();
                for start in (0..ty.bits()).step_by(8) {
                    let byte = code.sized(ty, "bfe.u", &[a, &start.to_string(), "8"]);
                    let shifted = code.sized(ty, "shl.b", &[&swapped, "8"]);
                    swapped = code.sized(ty, "or.b", &[&shifted, &byte]);
                }
                (swapped, wide)
            }
            // PTX lets a shift be as long as the register.
            ("fshl" | "fshr", [high, low, amount]) => {
                let amount = code.sized(ty, "rem.u", &[amount, &bits]);
                let amount = code.resize(&wide, &Type::I32, &amount, false);
                let rest = code.sized(&Type::I32, "sub.s", &[&bits, &amount]);
                let [left, right] = if name == "fshl" {
                    [amount, rest]
                } else {
                    [rest, amount]
                };
                let high = code.sized(ty, "shl.b", &[high, &left]);
                let low = code.sized(ty, "shr.u", &[low, &right]);
                (code.sized(ty, "or.b", &[&high, &low]), wide)
            }
            ("scmp" | "ucmp", [a, b]) => {
                let [less, more] = ["lt", "gt"].map(|condition| {
                    let opcode = format!("setp.{condition}.{letter}{}", width(ty));
                    code.compute(Kind::Predicate, &opcode, &[a, b])
                });
                let above = code.sized(&Type::I32, "selp.b", &["1", "0", &more]);
                (
                    code.sized(&Type::I32, "selp.b", &["-1", &above, &less]),
                    Type::I32,
                )
            }
            _ => return Ok(None),
        };
        Ok(Some(code.resize(&value_type, result, &value, true)))
    }

    /// The wrapped result of `uadd`, `smul` and the like, and whether it overflowed.
    fn checked(&mut self, operation: &str, a: &Typed<'a>, b: &Typed<'a>) -> Result<Vec<String>> {
        let (ty, is_signed) = (&a.ty, operation.starts_with('s'));
        let (a, b) = (self.number(a, is_signed)?, self.number(b, is_signed)?);
        let (code, letter) = (&mut self.code, sign(is_signed));
        let test = |code: &mut Code, condition: &str, operands: [&str; 2]| {
            let opcode = format!("setp.{condition}.{letter}{}", width(ty));
            code.compute(Kind::Predicate, &opcode, &operands)
        };
        // First as if the type filled its register.
        let (full, overflows) = match operation {
            "uadd" | "sadd" | "usub" | "ssub" => {
                let full = code.sized(ty, &format!("{}.s", &operation[1..]), &[&a, &b]);
                let condition = if operation.ends_with("add") {
                    "lt"
                } else {
                    "gt"
                };
                let (went_back, is_negative) = (
                    test(code, condition, [&full, &a]),
                    test(code, "lt", [&b, "0"]),
                );
                (
                    full,
                    code.compute(Kind::Predicate, "xor.pred", &[&went_back, &is_negative]),
                )
            }
            "umul" | "smul" => {
                let full = code.sized(ty, "mul.lo.s", &[&a, &b]);
                let high = code.sized(ty, &format!("mul.hi.{letter}"), &[&a, &b]);
                let extension = match is_signed {
                    true => code.sized(ty, "shr.s", &[&full, "63"]),
                    false => "0".into(),
                };
                (full, test(code, "ne", [&high, &extension]))
            }
            _ => return Err(Error::unsupported(format!("LLVM's `llvm.{operation}`"))),
        };
        let result = code.narrow(ty, &full);
        let kept = code.widen(ty, &result, is_signed);
        let was_cut = test(code, "ne", [&kept, &full]);
        Ok(vec![
            result,
            code.compute(Kind::Predicate, "or.pred", &[&overflows, &was_cut]),
        ])
    }

    fn saturating(&mut self, operation: &str, a: &Typed<'a>, b: &Typed<'a>) -> Result<String> {
        let (ty, wrapped) = (&a.ty, self.checked(operation, a, b)?);
        let limit = match operation {
            "uadd" => "-1".into(),
            "usub" => "0".into(),
            // A signed result goes out of range on the side that its first operand is on.
            _ => {
                let (first, greatest) = (self.number(a, true)?, (1_u64 << (ty.bits() - 1)) - 1);
                let signs = self.code.sized(ty, "shr.s", &[&first, "63"]);
                self.code
                    .sized(ty, "xor.b", &[&signs, &greatest.to_string()])
            }
        };
        let result = self.code.widen(ty, &wrapped[0], false);
        let chosen = self
            .code
            .sized(ty, "selp.b", &[&limit, &result, &wrapped[1]]);
        Ok(self.code.narrow(ty, &chosen))
    }

    /// Whether a float is of one of some classes, each of which is a range of its bits.
    fn has_class(&mut self, value: &Typed<'a>, classes: &Typed<'a>) -> Result<String> {
        let (ty, bits) = (Type::Integer(value.ty.bits()), value.ty.bits());
        let classes = classes.constant().filter(|_| bits >= 32);
        let classes =
            classes.ok_or_else(|| Error::unsupported("this form of `llvm.is.fpclass`"))?;
        let (minus, normal) = (
            1_u64 << (bits - 1),
            1_u64 << if bits == 32 { 23 } else { 52 },
        );
        let (infinity, quiet) = (minus - normal, minus - normal / 2);
        // The first of each range and the one after it: zero, subnormal, normal, infinite, and NaNs.
        let ends = [0, 1, normal, infinity, infinity + 1, quiet, minus];
        // For each of those, the bits of `classes` that ask for it when positive and when negative.
        let flags = [[6, 5], [7, 4], [8, 3], [9, 2], [0, 0], [1, 1]];

        let value = self.scalar(value)?;
        let (code, test) = (&mut self.code, format!("setp.lt.u{bits}"));
        let value = code.sized(&ty, "mov.b", &[&value]);
        let mut found = code.compute(Kind::Predicate, "setp.ne.b32", &["0", "0"]);
        for (range, flags) in ends.windows(2).zip(flags) {
            for (sign, _) in [0, minus]
                .into_iter()
                .zip(flags)
                .filter(|(_, flag)| classes >> flag & 1 == 1)
            {
                let above = code.sized(&ty, "sub.s", &[&value, &format!("{:#x}", sign + range[0])]);
                let inside = code.compute(
                    Kind::Predicate,
                    &test,
                    &[&above, &(range[1] - range[0]).to_string()],
                );
                found = code.compute(Kind::Predicate, "or.pred", &[&found, &inside]);
            }
        }
        Ok(found)
    }
}

//! Instructions that touch registers only. Those with several results become several operations.

use super::builder::Lowering;
use crate::arith::{compute, lane_by_lane};
use crate::arith::{Formula, Logic, Modifiers};
use crate::decode::resolve::Arg;
use crate::decode::Op;
use crate::lanes::LANES;
use crate::ptx::{Kind, Result, Type};
use crate::registers::{Slot, Width};
use std::sync::Arc;

impl Lowering<'_, '_> {
    pub fn arithmetic(&mut self, name: &str, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let line = self.line();
        match (name, operands) {
            ("mov", [result, Arg::List(parts)]) => self.pack(m, result, parts),
            ("mov", [Arg::List(parts), source]) => self.unpack(m, parts, source),
            ("setp", [results, a, b, rest @ ..])
                if matches!(results, Arg::List(_)) || !rest.is_empty() =>
            {
                self.setp(results, [a, b], rest)
            }
            ("activemask", [result]) => {
                let result = self.result(result, Type::U32)?;
                let formula = self.understood(Formula::of("mov.b32"))?;
                self.push(Op::Compute(
                    Box::new(move |registers, mask| {
                        registers.write(result, mask, &[mask.into(); LANES])
                    }),
                    self.describe(name, formula, result, &[]),
                ));
                Ok(())
            }
            _ if line.has("cc") || matches!(name, "addc" | "subc" | "madc") => {
                self.carrying(operands)
            }
            _ => {
                let formula = self.understood(Formula::of(&line.opcode))?;
                let (result, sources) =
                    self.slots_for(formula.result, &formula.sources, operands)?;
                let run = compute(&line.opcode, formula.clone(), result, &sources);
                let may_divide_by_zero = matches!(name, "div" | "rem")
                    && formula.result.is_integer()
                    && !matches!(operands[2], Arg::Number(by) if by.bits(formula.result) != 0);
                let described = self.describe(&line.opcode, formula, result, &sources);
                self.push(match may_divide_by_zero {
                    true => Op::Divide(run, described),
                    false => Op::Compute(run, described),
                });
                Ok(())
            }
        }
    }

    /// Emits an operation that has no faster form. It is of the same family as the opcode `like`.
    fn by_formula(&mut self, like: &str, formula: Formula, result: Slot, sources: &[Slot]) {
        let run = lane_by_lane(formula.clone(), result, sources);
        self.push(Op::Compute(
            run,
            self.describe(like, formula, result, sources),
        ));
    }

    fn slots_for(
        &mut self,
        result: Type,
        sources: &[Type],
        operands: &[Arg],
    ) -> Result<(Slot, Vec<Slot>)> {
        if operands.len() != sources.len() + 1 {
            return self.malformed();
        }
        let sources = operands[1..]
            .iter()
            .zip(sources)
            .map(|(arg, &ty)| self.source(arg, ty))
            .collect::<Result<_>>()?;
        Ok((self.result(&operands[0], result)?, sources))
    }

    /// The whole type of a packing `mov`, and the type of each of its `count` parts.
    fn packed_types(&self, m: &mut Modifiers, count: usize) -> Result<(Type, Type)> {
        let whole = self.understood(m.ty().filter(|ty| {
            m.is_empty() && matches!(count, 1 | 2 | 4) && ty.bits >= 8 * count as u32
        }))?;
        Ok((
            whole,
            Type {
                kind: Kind::Bits,
                bits: whole.bits / count as u32,
            },
        ))
    }

    fn pack(&mut self, m: &mut Modifiers, result: &Arg, parts: &[Arg]) -> Result<()> {
        let (whole, part) = self.packed_types(m, parts.len())?;
        let apply = Arc::new(move |parts: [u64; 4]| {
            parts
                .iter()
                .rfold(0, |sum: u64, x| sum.wrapping_shl(part.bits) | x)
        });
        let sources = parts
            .iter()
            .map(|arg| self.source(arg, part))
            .collect::<Result<Vec<_>>>()?;
        let (formula, result) = (
            Formula {
                result: whole,
                sources: vec![part; parts.len()],
                apply,
            },
            self.result(result, whole)?,
        );
        self.by_formula("mov", formula, result, &sources);
        Ok(())
    }

    fn unpack(&mut self, m: &mut Modifiers, parts: &[Arg], source: &Arg) -> Result<()> {
        let (whole, part) = self.packed_types(m, parts.len())?;
        let source = self.source(source, whole)?;
        for (index, arg) in parts.iter().enumerate() {
            let shift = self.constant(index as u64 * u64::from(part.bits), Type::U32);
            let shifted = self.value(&format!("shr.u{}", whole.bits), &[source, shift])?;
            let result = self.result(arg, part)?;
            self.emit(
                &format!("cvt.u{}.u{}", part.bits.max(32), whole.bits),
                result,
                &[shifted],
            )?;
        }
        Ok(())
    }

    /// `setp.lt.and.s32 p|q, a, b, c`: `q` takes the opposite outcome, or a pair's second half.
    fn setp(&mut self, results: &Arg, compared: [&Arg; 2], rest: &[Arg]) -> Result<()> {
        let (logic, plain): (Vec<&str>, Vec<&str>) = self
            .line()
            .opcode
            .split('.')
            .partition(|part| Logic::named(part).is_some());
        let (is_pair, opcode) = (
            plain.iter().any(|part| part.ends_with("f16x2")),
            plain.join(".").replace("f16x2", "f16"),
        );
        let ty = if is_pair {
            Type::U32
        } else {
            self.understood(Formula::of(&opcode))?.sources[0]
        };
        let (a, b) = (self.source(compared[0], ty)?, self.source(compared[1], ty)?);
        let first = self.value(&opcode, &[a, b])?;
        let second = if is_pair {
            let half = self.constant(16, Type::U32);
            let upper = [
                self.value("shr.u32", &[a, half])?,
                self.value("shr.u32", &[b, half])?,
            ];
            self.value(&opcode, &upper)?
        } else {
            self.value("not.pred", &[first])?
        };
        let mut outcomes = [first, second];
        match (&logic[..], rest) {
            ([], []) => {}
            ([logic], [c]) => {
                let c = self.source(c, Type::PRED)?;
                for outcome in &mut outcomes {
                    *outcome = self.value(&format!("{logic}.pred"), &[*outcome, c])?;
                }
            }
            _ => return self.malformed(),
        }
        for (arg, outcome) in results.elements().iter().zip(outcomes) {
            let result = self.result(arg, Type::PRED)?;
            self.emit("mov.pred", result, &[outcome])?;
        }
        Ok(())
    }

    fn carrying(&mut self, operands: &[Arg]) -> Result<()> {
        let [sum, carry_out] = self.understood(Formula::with_carry(&self.line().opcode))?;
        let carry = self
            .carry
            .unwrap_or_else(|| self.new_slot(Width::Narrow, false));
        self.carry = Some(carry);
        let (result, mut sources) =
            self.slots_for(sum.result, &sum.sources[..sum.sources.len() - 1], operands)?;
        // The first of a chain takes no carry, and the flag may be unset.
        let is_chained = matches!(self.line().name(), "addc" | "subc" | "madc");
        sources.push(if is_chained {
            carry
        } else {
            self.constant(0, Type::U32)
        });
        let new_carry = self.temporary(Type::U32);
        self.by_formula("addc", carry_out, new_carry, &sources);
        self.by_formula("addc", sum, result, &sources);
        if self.line().has("cc") {
            self.copy(carry, new_carry)?;
        }
        Ok(())
    }
}

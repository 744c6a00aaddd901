//! Gives every operand a slot. Constants and special registers get one too, filled beforehand,
//! so that an operation only ever reads registers.

use super::builder::Lowering;
use crate::arith::compute;
use crate::arith::{Formula, Spread};
use crate::decode::features::feature_of;
use crate::decode::resolve::{Arg, Register};
use crate::decode::symbols::Symbol;
use crate::decode::{Computation, Op, Preset, Special, DYNAMIC_SHARED};
use crate::memory::{FUNCTION_WINDOW, PARAMETER_WINDOW};
use crate::ptx::{Error, Result, Type};
use crate::registers::{Slot, Width};

impl Lowering<'_, '_> {
    pub fn new_slot(&mut self, width: Width, scratch: bool) -> Slot {
        let (used, size) = match width {
            Width::Predicate => (&mut self.function.predicates, 1),
            Width::Narrow => (&mut self.function.rows, 1),
            Width::Wide => (&mut self.function.rows, 2),
        };
        *used += size;
        Slot {
            index: *used - size,
            width,
            scratch,
            any_nan: false,
        }
    }

    pub fn temporary(&mut self, ty: Type) -> Slot {
        self.new_slot(Width::of(ty.bits), true)
    }

    pub fn preset(&mut self, preset: Preset, ty: Type) -> Slot {
        let key = (preset, Width::of(ty.bits));
        if let Some(&slot) = self.presets.get(&key) {
            return slot;
        }
        let slot = self.new_slot(key.1, false);
        self.presets.insert(key, slot);
        self.function.presets.push((slot, preset));
        slot
    }

    pub fn constant(&mut self, value: u64, ty: Type) -> Slot {
        self.preset(Preset::Constant(value), ty)
    }

    fn register(&mut self, register: Register, ty: Type) -> Result<Slot> {
        let declared = self.body.registers[register];
        if (declared == Type::PRED) != (ty == Type::PRED) {
            return self.malformed();
        }
        let width = Width::of(declared.bits);
        let slot = self.slots[register].unwrap_or_else(|| Slot {
            any_nan: self.usage.feeds_only_floats(register, self.body),
            ..self.new_slot(width, self.usage.is_scratch(register))
        });
        self.slots[register] = Some(slot);
        Ok(slot)
    }

    /// Where a result of type `ty` goes.
    pub fn result(&mut self, arg: &Arg, ty: Type) -> Result<Slot> {
        match *arg {
            Arg::Register(register) => self.register(register, ty),
            Arg::Sink => Ok(self.temporary(ty)),
            _ => self.unusable(arg),
        }
    }

    /// Like [`Self::result`], but `None` if nothing reads it.
    pub fn result_if_read(&mut self, arg: &Arg, ty: Type) -> Result<Option<Slot>> {
        let slot = self.result(arg, ty)?;
        Ok(arg
            .registers()
            .iter()
            .any(|&register| !self.usage.readers[register].is_empty())
            .then_some(slot))
    }

    pub fn source(&mut self, arg: &Arg, ty: Type) -> Result<Slot> {
        match *arg {
            Arg::Register(register) => self.register(register, ty),
            Arg::Not(register) if ty == Type::PRED => {
                let source = self.register(register, ty)?;
                self.value("not.pred", &[source])
            }
            Arg::Number(literal) => Ok(self.constant(literal.bits(ty), ty)),
            Arg::Special(special) => Ok(self.preset(Preset::Special(special), ty)),
            Arg::Clock => {
                let slot = self.temporary(ty);
                self.push(Op::Clock(slot));
                Ok(slot)
            }
            Arg::Symbol(symbol, offset) => {
                let (base, start) = self.symbol(symbol);
                let offset = self.constant(start.wrapping_add_signed(offset), ty);
                base.map_or(Ok(offset), |base| self.value("add.u64", &[base, offset]))
            }
            _ => self.unusable(arg),
        }
    }

    /// A symbol's address, as a register, if it needs one, plus a constant.
    pub fn symbol(&mut self, symbol: Symbol) -> (Option<Slot>, u64) {
        match symbol {
            Symbol::Global(address) => (None, address),
            Symbol::Shared(index) => {
                self.function.shared.insert(index);
                (None, self.shared[index].address)
            }
            Symbol::DynamicShared(_) => self.symbol(Symbol::Shared(DYNAMIC_SHARED)),
            Symbol::Frame(part, span) => (
                Some(self.preset(Preset::Special(Special::Frame(part)), Type::U64)),
                span.offset.into(),
            ),
            Symbol::KernelParameter(span) => (None, PARAMETER_WINDOW + u64::from(span.offset)),
            Symbol::Function(index) => (None, FUNCTION_WINDOW + index as u64),
        }
    }

    pub fn unusable<T>(&self, arg: &Arg) -> Result<T> {
        let line = self.line().number;
        match *arg {
            // `%r7` is a register that should have been declared; `%envreg3` is one of the hardware's.
            Arg::Unknown(name)
                if name.starts_with('%')
                    && name.trim_end_matches(char::is_numeric).len() <= 3
                    && !name.starts_with("%pm") =>
            {
                Err(Error::invalid(
                    line,
                    format!("the register `{name:.80}` is not declared"),
                ))
            }
            Arg::Unknown(name) => Err(match feature_of(name) {
                Some(feature) => Error::unsupported(line, feature),
                None => Error::unsupported(
                    line,
                    format_args!("`{name:.80}`, which the module does not define"),
                ),
            }),
            _ => self.malformed(),
        }
    }

    /// Emits `opcode`, one of the decoder's own choosing.
    pub fn emit(&mut self, opcode: &str, result: Slot, sources: &[Slot]) -> Result<()> {
        let formula = self.understood(Formula::of(opcode))?;
        self.compute(opcode, formula, result, sources);
        Ok(())
    }

    /// Emits the fastest form of `opcode`, whose definition is `formula`.
    pub fn compute(&mut self, opcode: &str, formula: Formula, result: Slot, sources: &[Slot]) {
        let run = compute(opcode, formula.clone(), result, sources);
        self.push(Op::Compute(
            run,
            self.describe(opcode, formula, result, sources),
        ));
    }

    /// What the checks need to know of an operation.
    pub fn describe(
        &self,
        opcode: &str,
        formula: Formula,
        result: Slot,
        sources: &[Slot],
    ) -> Box<Computation> {
        Box::new(Computation {
            site: self.line().site,
            spread: Spread::of(opcode, &formula),
            formula,
            result,
            sources: sources.to_vec(),
        })
    }

    /// Emits `opcode` into a temporary.
    pub fn value(&mut self, opcode: &str, sources: &[Slot]) -> Result<Slot> {
        let ty = self.understood(Formula::of(opcode))?.result;
        let result = self.temporary(ty);
        self.emit(opcode, result, sources).map(|()| result)
    }

    pub fn copy(&mut self, result: Slot, source: Slot) -> Result<()> {
        self.emit(
            if result.width == Width::Wide {
                "mov.b64"
            } else {
                "mov.b32"
            },
            result,
            &[source],
        )
    }
}

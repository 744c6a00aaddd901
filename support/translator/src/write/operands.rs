//! Turns values into operands: registers, or literals.

use super::code::Kind;
use super::function::Writer;
use super::{suffix, symbol};
use crate::error::{Error, Result};
use crate::ir::{Address, Op, Space, Term, Type, Typed, Value};

/// An address, in the form that an access takes it.
#[derive(Clone)]
pub struct Place {
    pub space: Space,
    /// A register, or a parameter's name.
    pub base: String,
    pub offset: i64,
}

impl Place {
    pub fn plus(&self, bytes: i64) -> Self {
        Self {
            offset: self.offset.wrapping_add(bytes),
            ..self.clone()
        }
    }
}

/// A chain of constant offsets is at most this long, unless it is a cycle.
const LONGEST_CHAIN: usize = 1 << 12;

impl<'a> Writer<'_, 'a> {
    /// The registers of a value. They are made now if it has not been written yet.
    pub fn registers(&mut self, name: &'a str, ty: &Type) -> Result<Vec<String>> {
        let (code, scalars) = (&mut self.code, ty.scalars());
        let make = || {
            scalars
                .iter()
                .map(|(_, ty)| code.register(Kind::of(ty)))
                .collect()
        };
        match self.values.entry(name).or_insert_with(make) {
            registers if registers.len() == scalars.len() => Ok(registers.clone()),
            _ => Err(Error::new(format!(
                "`%{name}` has two types in the LLVM IR"
            ))),
        }
    }

    /// Says which operands hold a value that has just been worked out.
    pub fn define(&mut self, name: &'a str, ty: &Type, scalars: Vec<String>) -> Result<()> {
        if scalars.len() != ty.scalars().len() {
            return Err(Error::new(format!(
                "`%{name}` has a wrong type in the LLVM IR"
            )));
        }
        // It can keep those registers. Even if they are another value's, that one's definition
        // dominates this one's, so it never runs again between this one and a use.
        if !self.values.contains_key(name) && scalars.iter().all(|it| it.starts_with('%')) {
            self.values.insert(name, scalars);
        } else {
            let registers = self.registers(name, ty)?;
            for (((_, ty), to), from) in ty.scalars().into_iter().zip(registers).zip(scalars) {
                self.code.copy(Kind::of(ty), &to, &from);
            }
        }
        Ok(())
    }

    /// The operands that hold a value. A pointer is in the space that its type says.
    pub fn scalars(&mut self, typed: &Typed<'a>) -> Result<Vec<String>> {
        match typed.ty {
            Type::Pointer(space) => self.scalars_in(space, typed),
            _ => self.as_held(typed),
        }
    }

    /// The same, but a pointer is in `space`.
    pub fn scalars_in(&mut self, space: Space, typed: &Typed<'a>) -> Result<Vec<String>> {
        match typed.ty {
            Type::Pointer(_) => Ok(vec![self.pointer_in(space, typed)?]),
            _ => self.as_held(typed),
        }
    }

    pub fn scalar(&mut self, typed: &Typed<'a>) -> Result<String> {
        let scalar = self.scalars(typed)?.pop().filter(|_| typed.ty.bits() > 0);
        scalar.ok_or_else(|| Error::new("the LLVM IR has an aggregate where a scalar should be"))
    }

    /// An integer as a number that fills its register.
    pub fn number(&mut self, typed: &Typed<'a>, is_signed: bool) -> Result<String> {
        match typed.constant() {
            Some(constant) if is_signed => Ok(constant.to_string()),
            _ => self
                .scalar(typed)
                .map(|it| self.code.widen(&typed.ty, &it, is_signed)),
        }
    }

    /// A pointer is in the space that it is known to point into.
    fn as_held(&mut self, typed: &Typed<'a>) -> Result<Vec<String>> {
        let scalars = typed.ty.scalars().into_iter().map(|(_, ty)| ty);
        Ok(match &typed.value {
            Value::Local(name) => self.registers(name, &typed.ty)?,
            Value::Global(name) => {
                let symbol = symbol(self.module, name, self.references)?;
                vec![self.code.compute(Kind::B64, "mov.u64", &[&symbol])]
            }
            Value::Bits(bits) => vec![self.literal(&typed.ty, *bits)],
            Value::Zero => scalars.map(|ty| self.literal(ty, 0)).collect(),
            // Nothing writes these, so the emulator can report their use.
            Value::Unwritten => scalars.map(|ty| self.code.register(Kind::of(ty))).collect(),
            Value::Members(members) => {
                let members = members.iter().map(|member| self.scalars(member));
                members.collect::<Result<Vec<_>>>()?.concat()
            }
            Value::Expression(op) => self.evaluate(op, &typed.ty, self.spaces.of(typed))?,
        })
    }

    fn literal(&mut self, ty: &Type, bits: u64) -> String {
        match Kind::of(ty) {
            Kind::Predicate => {
                (self.code).compute(Kind::Predicate, "setp.ne.b32", &[&bits.to_string(), "0"])
            }
            Kind::F32 => format!("0f{bits:08X}"),
            Kind::F64 => format!("0d{bits:016X}"),
            Kind::B64 => (bits as i64).to_string(),
            Kind::B16 | Kind::B32 => (bits as i32).to_string(),
        }
    }

    /// Where a pointer points, with its constant offsets kept apart.
    pub fn place(&mut self, pointer: &Typed<'a>) -> Result<Place> {
        let (mut base, mut offset) = (pointer.clone(), 0_i64);
        for _ in 0..LONGEST_CHAIN {
            let address = match self.definitions.of(&base.value) {
                Some(Op::Address(address)) if address.terms.is_empty() => address.clone(),
                _ => {
                    let space = self.spaces.of(&base);
                    let mut base = self.as_held(&base)?.concat();
                    if base.parse::<i64>().is_ok() {
                        base = self.code.compute(Kind::B64, "mov.u64", &[&base]);
                    }
                    let place = Place {
                        space,
                        base,
                        offset,
                    };
                    // An access has room for 32 bits of offset.
                    return Ok(match offset.unsigned_abs() >> 30 {
                        0 => place,
                        _ => Place {
                            base: self.register_at(&place),
                            offset: 0,
                            space,
                        },
                    });
                }
            };
            (base, offset) = (address.base, offset.wrapping_add(address.offset));
        }
        Err(Error::new("an address in the LLVM IR is defined by itself"))
    }

    /// A register that holds the whole address.
    pub fn register_at(&mut self, place: &Place) -> String {
        let mut base = place.base.clone();
        if !base.starts_with('%') {
            base = self.code.compute(Kind::B64, "mov.u64", &[&base]);
        }
        match place.offset {
            0 => base,
            offset => (self.code).compute(Kind::B64, "add.s64", &[&base, &offset.to_string()]),
        }
    }

    /// A register with a pointer's address in `space`.
    pub fn pointer_in(&mut self, space: Space, pointer: &Typed<'a>) -> Result<String> {
        if pointer.value == Value::Unwritten {
            return Ok(self.code.register(Kind::B64));
        }
        let place = self.place(pointer)?;
        if place.space == space {
            return Ok(self.register_at(&place));
        }
        let generic = self.generic(&place);
        Ok(match suffix(space) {
            "" => generic,
            space => (self.code).compute(Kind::B64, &format!("cvta.to{space}.u64"), &[&generic]),
        })
    }

    /// A register with the generic address.
    pub fn generic(&mut self, place: &Place) -> String {
        let address = self.register_at(place);
        match suffix(place.space) {
            "" => address,
            space => (self.code).compute(Kind::B64, &format!("cvta{space}.u64"), &[&address]),
        }
    }

    pub fn address(&mut self, address: &Address<'a>, space: Space) -> Result<String> {
        let mut base = self.pointer_in(space, &address.base)?;
        for term in &address.terms {
            let bytes = self.bytes_of(term)?;
            base = self.code.compute(Kind::B64, "add.s64", &[&base, &bytes]);
        }
        let offset = address.offset;
        Ok(self.register_at(&Place {
            space,
            base,
            offset,
        }))
    }

    fn bytes_of(&mut self, term: &Term<'a>) -> Result<String> {
        let Term {
            index,
            is_signed,
            scale,
        } = term;
        let (value, factor) = (self.scalar(index)?, scale.to_string());
        if index.ty == Type::I32 && (2..1 << 31).contains(scale) {
            let opcode = if *is_signed {
                "mul.wide.s32"
            } else {
                "mul.wide.u32"
            };
            return Ok(self.code.compute(Kind::B64, opcode, &[&value, &factor]));
        }
        let wide = self.code.resize(&index.ty, &Type::I64, &value, *is_signed);
        Ok(match scale {
            1 => wide,
            _ => self
                .code
                .compute(Kind::B64, "mul.lo.s64", &[&wide, &factor]),
        })
    }
}

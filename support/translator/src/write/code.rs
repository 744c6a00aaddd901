//! A function's lines of PTX, and its registers.
//!
//! An integer of up to 32 bits lives in a 32-bit register, and a wider one in a 64-bit register.
//! The bits beyond its width are always zeros. One of a single bit is a predicate.

use crate::ir::Type;

/// A kind of register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Predicate,
    /// Only inline PTX uses these.
    B16,
    B32,
    B64,
    F32,
    F64,
}

/// Each kind's type, and what starts its registers' names.
const KINDS: [(&str, &str); 6] = [
    ("pred", "%p"),
    ("b16", "%rs"),
    ("b32", "%r"),
    ("b64", "%rd"),
    ("f32", "%f"),
    ("f64", "%fd"),
];

impl Kind {
    /// The one that holds a scalar.
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Integer(1) => Self::Predicate,
            Type::Integer(..=32) => Self::B32,
            Type::Float(32) => Self::F32,
            Type::Float(_) => Self::F64,
            _ => Self::B64,
        }
    }

    pub fn name(self) -> &'static str {
        KINDS[self as usize].0
    }
}

/// The width of the register that holds a scalar, if that is no predicate.
pub fn width(ty: &Type) -> u32 {
    ty.bits().next_multiple_of(32)
}

#[derive(Default)]
pub struct Code {
    text: String,
    /// How many registers there are of each kind.
    registers: [usize; KINDS.len()],
    labels: usize,
}

impl Code {
    /// A new register.
    pub fn register(&mut self, kind: Kind) -> String {
        self.registers[kind as usize] += 1;
        format!(
            "{}{}",
            KINDS[kind as usize].1, self.registers[kind as usize]
        )
    }

    /// A new label.
    pub fn label(&mut self) -> String {
        self.labels += 1;
        format!("$L{}", self.labels)
    }

    pub fn place(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
    }

    pub fn line(&mut self, line: &str) {
        self.text += &format!("\t{line}\n");
    }

    pub fn emit(&mut self, opcode: &str, operands: &[&str]) {
        self.line(
            &(format!("{opcode} {}", operands.join(", "))
                .trim_end()
                .to_owned()
                + ";"),
        );
    }

    /// Emits an instruction whose result goes to a new register, and gives that.
    pub fn compute(&mut self, kind: Kind, opcode: &str, operands: &[&str]) -> String {
        let result = self.register(kind);
        self.emit(opcode, &[&[result.as_str()], operands].concat());
        result
    }

    /// The same, for an opcode that ends with the width of `ty`'s register, as its result has.
    pub fn sized(&mut self, ty: &Type, opcode: &str, operands: &[&str]) -> String {
        let kind = match Kind::of(ty) {
            Kind::Predicate => Kind::B32,
            kind => kind,
        };
        self.compute(kind, &format!("{opcode}{}", width(ty)), operands)
    }

    pub fn copy(&mut self, kind: Kind, to: &str, from: &str) {
        self.emit(&format!("mov.{}", kind.name()), &[to, from]);
    }

    /// An integer as a number that fills its register, with its sign or without.
    pub fn widen(&mut self, ty: &Type, value: &str, is_signed: bool) -> String {
        match ty.bits() {
            1 => self.sized(
                ty,
                "selp.b",
                &[if is_signed { "-1" } else { "1" }, "0", value],
            ),
            bits if is_signed && bits < width(ty) => {
                self.sized(ty, "bfe.s", &[value, "0", &bits.to_string()])
            }
            _ => value.into(),
        }
    }

    /// The way back: cuts a number down to the width of `ty`.
    pub fn narrow(&mut self, ty: &Type, value: &str) -> String {
        if ty.bits() == width(ty) {
            return value.into();
        }
        let mask = (1_u64 << ty.bits()) - 1;
        let low = self.sized(ty, "and.b", &[value, &mask.to_string()]);
        match ty.bits() {
            1 => self.compute(Kind::Predicate, "setp.ne.b32", &[&low, "0"]),
            _ => low,
        }
    }

    /// Converts an integer, or a pointer, to another width.
    pub fn resize(&mut self, from: &Type, to: &Type, value: &str, is_signed: bool) -> String {
        let (mut value, sign) = (self.widen(from, value, is_signed), sign(is_signed));
        if width(from) != width(to) {
            let kind = if width(to) == 64 {
                Kind::B64
            } else {
                Kind::B32
            };
            let opcode = format!("cvt.{sign}{}.{sign}{}", width(to), width(from));
            value = self.compute(kind, &opcode, &[&value]);
        }
        match is_signed || to.bits() <= from.bits() {
            true => self.narrow(to, &value),
            false => value,
        }
    }

    /// The declarations of the registers, and then the lines.
    pub fn finish(self) -> String {
        let used = KINDS
            .iter()
            .zip(self.registers)
            .filter(|(_, count)| *count > 0);
        let declared =
            used.map(|((ty, name), count)| format!("\t.reg .{ty} {name}<{}>;\n", count + 1));
        declared.collect::<String>() + "\n" + &self.text
    }
}

/// The letter of an integer type.
pub fn sign(is_signed: bool) -> char {
    if is_signed {
        's'
    } else {
        'u'
    }
}

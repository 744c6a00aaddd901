//! Which bits of a result depend on the unknown bits of its operands.
//!
//! The rules are those of Valgrind's Memcheck (Seward and Nethercote, USENIX 2005). They may call
//! a bit unknown that is not, but never the reverse. They are exact for what compilers do with
//! values that are only partly there: select, mask, shift, pack and unpack them.

use super::{Comparison, Formula, Modifiers};
use std::array::from_fn;

/// How an instruction spreads unknown bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// It moves the bits of so many operands about, and the other operands say where to.
    Moves(usize),
    /// `selp`.
    Selects,
    /// A bit of the result depends on the same bit of each operand.
    Bitwise,
    /// An integer sum or difference.
    Carries,
    /// The low bits of an integer product, perhaps added to a third operand.
    Multiplies,
    /// Whether two integers are equal.
    Equates,
    /// An integer comparison, minimum or maximum.
    Orders,
    /// Two 16-bit operations, side by side.
    Halves,
    /// One unknown bit makes them all unknown.
    Mixes,
}

type Operands = [u64; 4];

impl Spread {
    pub fn of(opcode: &str, formula: &Formula) -> Self {
        let (name, mut m) = Modifiers::split(opcode);
        let on_integers = formula.sources.iter().all(|ty| ty.is_integer()) && !m.flag("sat");
        match name {
            "mov" => Self::Moves(4),
            "selp" => Self::Selects,
            "and" | "or" | "xor" | "not" | "lop3" => Self::Bitwise,
            "shl" | "shr" | "bfe" | "brev" | "szext" => Self::Moves(1),
            "bfi" | "prmt" | "shf" => Self::Moves(2),
            _ if formula.result.is_pair() && name != "cvt" => Self::Halves,
            _ if !on_integers => Self::Mixes,
            "cvt" if formula.result.is_integer() => Self::Moves(1),
            "add" | "sub" => Self::Carries,
            "mul" | "mad" if !m.flag("hi") => Self::Multiplies,
            "min" | "max" => Self::Orders,
            "setp" => match m.take(Comparison::named) {
                Some(comparison) if comparison.less == comparison.greater => Self::Equates,
                _ => Self::Orders,
            },
            _ => Self::Mixes,
        }
    }

    /// Whether it only carries bits along, as copying a struct or setting a bit field does.
    pub fn is_copying(self) -> bool {
        matches!(self, Self::Moves(_) | Self::Selects | Self::Bitwise)
    }

    /// The unknown bits of what `formula` makes of `values`, whose own are `unknown`.
    pub fn unknown_bits(self, formula: &Formula, values: Operands, unknown: Operands) -> u64 {
        let fitted = |operands: Operands| -> Operands {
            from_fn(|i| {
                formula
                    .sources
                    .get(i)
                    .map_or(0, |ty| ty.extend(operands[i]))
            })
        };
        let (values, unknown) = (fitted(values), fitted(unknown));
        let any = unknown.iter().fold(0, |sum, bits| sum | bits);
        let all_if = |condition: bool| if condition { u64::MAX } else { 0 };
        let varying = || varying_bits(formula, values, unknown);
        let [a, b, c, _] = values;
        formula.result.extend(match self {
            _ if any == 0 => 0,
            Self::Moves(data) if unknown[data..].iter().any(|&bits| bits != 0) => u64::MAX,
            Self::Moves(data) => {
                formula.evaluate(from_fn(|i| if i < data { unknown[i] } else { values[i] }))
            }
            Self::Selects if unknown[2] != 0 => a ^ b | unknown[0] | unknown[1],
            Self::Selects => unknown[usize::from(c == 0)],
            Self::Bitwise => varying(),
            Self::Carries if formula.result.extend(!any) == 0 => any,
            Self::Carries => varying() | any,
            Self::Multiplies => match (product_bits(values, unknown), unknown[2]) {
                (0, 0) => 0,
                (product, addend) => varying() | product | addend,
            },
            Self::Equates => all_if((a ^ b) & !any == 0),
            Self::Orders => all_if(varying() != 0),
            Self::Halves => all_if(any & 0xFFFF != 0) & 0xFFFF | all_if(any >> 16 != 0) << 16,
            Self::Mixes => u64::MAX,
        })
    }
}

/// The bits of the result that change as each operand goes between the least and the greatest
/// value that it could have.
fn varying_bits(formula: &Formula, values: Operands, unknown: Operands) -> u64 {
    let least: Operands = from_fn(|i| {
        let sign = formula.sources.get(i).filter(|ty| ty.is_signed());
        let sign = sign.map_or(0, |ty| u64::MAX << (ty.bits - 1));
        values[i] & !unknown[i] | unknown[i] & sign
    });
    let is_greatest = |corner: usize, i: usize| corner >> i & 1 == 1;
    let first = formula.evaluate(least);
    (1..1 << formula.sources.len())
        .filter(|&corner| (0..4).all(|i| !is_greatest(corner, i) || unknown[i] != 0))
        .map(|corner| {
            from_fn(|i| {
                least[i]
                    ^ if is_greatest(corner, i) {
                        unknown[i]
                    } else {
                        0
                    }
            })
        })
        .fold(0, |sum, operands| sum | first ^ formula.evaluate(operands))
}

/// The unknown bits of the product of the first two operands.
fn product_bits(values: Operands, unknown: Operands) -> u64 {
    let from_factor = |this: usize, other: usize| {
        if unknown[other] == 0 && values[other].is_power_of_two() {
            return unknown[this] << values[other].trailing_zeros();
        }
        let zeros = (values[other] | unknown[other]).trailing_zeros();
        u64::MAX.unbounded_shl(unknown[this].trailing_zeros() + zeros)
    };
    from_factor(0, 1) | from_factor(1, 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const OPCODES: &str =
        "mov.b32 selp.b32 and.b32 or.b64 xor.b16 not.b32 and.pred or.pred shl.b32 \
        shr.s32 shr.u64 bfe.s32 bfi.b32 prmt.b32 shf.l.wrap.b32 brev.b32 cvt.s64.s16 cvt.u8.u32 \
        cvt.sat.u8.s32 add.s32 sub.u64 add.sat.s32 mul.lo.s32 mul.wide.s32 mul.wide.u16 mul.hi.u32 \
        mad.lo.s32 mad.wide.u32 min.s32 max.u16 setp.eq.s32 setp.ne.b16 setp.lt.s32 setp.ge.u32 \
        setp.lt.f32 add.f16x2 add.f32 lop3.b32";

    fn unknown_bits(opcode: &str, values: Operands, unknown: Operands) -> u64 {
        let formula = Formula::of(opcode).unwrap();
        Spread::of(opcode, &formula).unknown_bits(&formula, values, unknown)
    }

    /// Small numbers, single bits and whole bytes matter most.
    fn bits() -> impl Strategy<Value = u64> {
        prop_oneof![
            Just(0),
            0..40u64,
            (0..64u32).prop_map(|bit| 1 << bit),
            (0..8u32).prop_map(|byte| 0xFF << (8 * byte)),
            any::<u64>(),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded(3000))]

        #[test]
        fn no_known_bit_depends_on_an_unknown_one(
            values in [bits(), bits(), bits(), bits()],
            unknown in [bits(), bits(), bits()].prop_map(|[a, b, c]| [a, b, c, 0]),
            noise: Operands,
        ) {
            let others = from_fn(|i| values[i] ^ noise[i] & unknown[i]);
            for opcode in OPCODES.split_whitespace() {
                let formula = Formula::of(opcode).unwrap();
                let changed = formula.evaluate(values) ^ formula.evaluate(others);
                prop_assert_eq!(changed & !unknown_bits(opcode, values, unknown), 0, "{}", opcode);
            }
        }
    }

    #[test]
    fn what_is_thrown_away_leaves_no_trace() {
        const ALL: u64 = 0xFFFF_FFFF;
        for (opcode, values, unknown, expected) in [
            ("selp.b32", [1, 2, 0, 0], [ALL, 0, 0, 0], 0),
            ("selp.b32", [5, 5, 0, 0], [0, 0, 1, 0], 0),
            ("and.pred", [0; 4], [1, 0, 0, 0], 0),
            ("or.b32", [0, 0xFF, 0, 0], [0xFFF, 0, 0, 0], 0xF00),
            ("shr.u32", [0, 8, 0, 0], [0xFF, 0, 0, 0], 0),
            ("bfi.b32", [0, 0, 8, 8], [0, ALL, 0, 0], 0xFFFF_00FF),
            ("prmt.b32", [0, 0, 0x4410, 0], [0xFFFF_0000, 0, 0, 0], 0),
            ("mad.lo.u32", [3, 256, 0, 0], [0, 0, 0xFF, 0], 0xFF),
            ("mul.lo.u32", [0; 4], [ALL, 0, 0, 0], 0),
            ("setp.eq.u32", [1, 0, 0, 0], [0xFF00, 0, 0, 0], 0),
            ("setp.lt.u32", [0, 256, 0, 0], [0xFF, 0, 0, 0], 0),
            ("add.f16x2", [0; 4], [0x100, 0, 0, 0], 0xFFFF),
        ] {
            assert_eq!(unknown_bits(opcode, values, unknown), expected, "{opcode}");
        }
    }
}

//! IEEE 754 arithmetic in any rounding mode, which the CPU's own does not offer from Rust.
//! Each operation works out its result exactly, or with a sticky last bit, and rounds once.

use crate::ptx::{Kind, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent: u32,
    fraction: u32,
    /// Results too small to be normal become zero.
    flushing: bool,
}

/// `±digits × 2^power`.
#[derive(Clone, Copy)]
struct Exact {
    negative: bool,
    digits: u128,
    power: i32,
}

impl Exact {
    /// The same number, with its leading one at `bit`, which must lose nothing.
    fn with_top(self, bit: u32) -> Self {
        let shift = bit - self.digits.ilog2();
        Self {
            digits: self.digits << shift,
            power: self.power - shift as i32,
            ..self
        }
    }

    fn times(self, other: Self) -> Self {
        Self {
            negative: self.negative != other.negative,
            digits: self.digits * other.digits,
            power: self.power + other.power,
        }
    }

    /// Neither may be zero.
    fn plus(self, other: Self) -> Self {
        let (a, b) = (self.with_top(125), other.with_top(125));
        let (large, small) = if (a.power, a.digits) >= (b.power, b.digits) {
            (a, b)
        } else {
            (b, a)
        };
        let shift = (large.power - small.power).min(127);
        let aligned =
            small.digits >> shift | u128::from(small.digits >> shift << shift != small.digits);
        let digits = if a.negative == b.negative {
            large.digits + aligned
        } else {
            large.digits - aligned
        };
        Self { digits, ..large }
    }

    /// The magnitude in whole units of `2^power`, rounded. The caller makes sure that it fits.
    fn units(self, power: i32, rounding: Rounding) -> u128 {
        if power <= self.power {
            return self.digits << (self.power - power);
        }
        let shift = (power - self.power) as u32;
        let (kept, lost, half) = match shift {
            ..128 => (
                self.digits >> shift,
                self.digits & ((1 << shift) - 1),
                1 << (shift - 1),
            ),
            _ => (0, self.digits, u128::MAX),
        };
        let up = match rounding {
            Rounding::Nearest => lost > half || (lost == half && kept & 1 == 1),
            Rounding::Zero => false,
            Rounding::Down => self.negative && lost != 0,
            Rounding::Up => !self.negative && lost != 0,
        };
        kept + u128::from(up)
    }
}

impl Format {
    pub const HALF: Self = Self {
        exponent: 5,
        fraction: 10,
        flushing: false,
    };
    pub const BRAIN: Self = Self {
        exponent: 8,
        fraction: 7,
        flushing: false,
    };
    pub const SINGLE: Self = Self {
        exponent: 8,
        fraction: 23,
        flushing: false,
    };
    pub const DOUBLE: Self = Self {
        exponent: 11,
        fraction: 52,
        flushing: false,
    };

    /// The format of `ty`, or of each of its halves.
    pub fn of(ty: Type) -> Option<Self> {
        match (ty.kind, ty.bits) {
            (Kind::Float, 16) | (Kind::HalfPair, _) => Some(Self::HALF),
            (Kind::Float, 32) => Some(Self::SINGLE),
            (Kind::Float, 64) => Some(Self::DOUBLE),
            (Kind::Brain | Kind::BrainPair, _) => Some(Self::BRAIN),
            _ => None,
        }
    }

    /// This format as `.ftz` makes it.
    pub fn flushing(self) -> Self {
        Self {
            flushing: true,
            ..self
        }
    }

    pub fn sign(self) -> u64 {
        1 << (self.exponent + self.fraction)
    }

    pub fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction)
    }

    pub fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent - 1)) - 1
    }

    /// The power of two of the smallest subnormal.
    fn least_power(self) -> i32 {
        1 - self.bias() - self.fraction as i32
    }

    pub fn magnitude(self, x: u64) -> u64 {
        x & (self.sign() - 1)
    }

    pub fn is_nan(self, x: u64) -> bool {
        self.magnitude(x) > self.infinity()
    }

    pub fn is_finite(self, x: u64) -> bool {
        self.magnitude(x) < self.infinity()
    }

    pub fn is_subnormal(self, x: u64) -> bool {
        x & self.infinity() == 0 && self.magnitude(x) != 0
    }

    /// A subnormal becomes a zero of the same sign.
    pub fn flush(self, x: u64) -> u64 {
        if self.is_subnormal(x) {
            x & self.sign()
        } else {
            x
        }
    }

    /// Into `[0, 1]`, with NaN going to 0.
    pub fn saturate(self, x: u64) -> u64 {
        if self.is_nan(x) || x & self.sign() != 0 {
            0
        } else {
            x.min(self.one())
        }
    }

    /// `.relu`: what is negative becomes 0.
    pub fn rectify(self, x: u64) -> u64 {
        if x & self.sign() != 0 && !self.is_nan(x) {
            0
        } else {
            x
        }
    }

    /// The NaN that a GPU gives. In doubles it is the first one among `inputs`, made quiet.
    #[inline(always)]
    pub fn nan<const N: usize>(self, inputs: [u64; N]) -> u64 {
        if self.fraction != Self::DOUBLE.fraction {
            return self.sign() - 1;
        }
        inputs.iter().rfold(
            0xFFF8 << 48,
            |nan, &x| if self.is_nan(x) { x | 1 << 51 } else { nan },
        )
    }

    /// `x` as the CPU's double, which holds every format exactly.
    pub fn to_f64(self, x: u64) -> f64 {
        match self {
            Self::DOUBLE => f64::from_bits(x),
            Self::SINGLE => f32::from_bits(x as u32).into(),
            _ => f64::from_bits(Self::DOUBLE.convert(self, x, Rounding::Nearest)),
        }
    }

    pub fn nearest(self, x: f64) -> u64 {
        match self {
            _ if x.is_nan() => self.nan([]),
            Self::SINGLE => (x as f32).to_bits().into(),
            _ => self.convert(Self::DOUBLE, x.to_bits(), Rounding::Nearest),
        }
    }

    /// `x`, of the format `from`, in this format. A NaN keeps what fits of its payload.
    pub fn convert(self, from: Self, x: u64, rounding: Rounding) -> u64 {
        if from.is_finite(x) {
            return self.round(from.exact(x), rounding);
        }
        let sign = if x & from.sign() != 0 { self.sign() } else { 0 };
        let payload = x << (64 - from.fraction) >> (64 - self.fraction);
        sign | self.infinity() | payload | u64::from(from.is_nan(x)) << (self.fraction - 1)
    }

    pub fn integer(self, n: i128, rounding: Rounding) -> u64 {
        self.round(
            Exact {
                negative: n < 0,
                digits: n.unsigned_abs(),
                power: 0,
            },
            rounding,
        )
    }

    fn exact(self, x: u64) -> Exact {
        let field = (self.magnitude(x) >> self.fraction) as i32;
        let digits = x & ((1 << self.fraction) - 1) | u64::from(field != 0) << self.fraction;
        Exact {
            negative: x & self.sign() != 0,
            digits: digits.into(),
            power: self.least_power() + (field - 1).max(0),
        }
    }

    fn round(self, x: Exact, rounding: Rounding) -> u64 {
        let sign = if x.negative { self.sign() } else { 0 };
        let Some(top) = x.digits.checked_ilog2() else {
            return sign;
        };
        let unbounded = x.power + top as i32 - self.fraction as i32;
        // A GPU decides what to flush after rounding as if the exponent had no limit.
        if self.flushing
            && unbounded + ((x.units(unbounded, rounding) >> (self.fraction + 1)) as i32)
                < self.least_power()
        {
            return sign;
        }
        let power = unbounded.max(self.least_power());
        // The leading one adds itself to the exponent's field, and so does a carry out of it.
        let magnitude =
            (((power - self.least_power()) as u128) << self.fraction) + x.units(power, rounding);
        let towards_zero = rounding == Rounding::Zero
            || rounding
                == if x.negative {
                    Rounding::Up
                } else {
                    Rounding::Down
                };
        sign | magnitude.min((self.infinity() - u64::from(towards_zero)).into()) as u64
    }

    /// The result where an input is infinite or NaN, or the result is one: no rounding applies.
    fn special<const N: usize>(self, result: f64, inputs: [u64; N]) -> u64 {
        if result.is_nan() {
            self.nan(inputs)
        } else {
            self.nearest(result)
        }
    }

    pub fn add(self, a: u64, b: u64, rounding: Rounding) -> u64 {
        if self.is_nan(a) || self.is_nan(b) {
            return self.nan([b, a]);
        }
        self.fma(a, self.one(), b, rounding)
    }

    pub fn mul(self, a: u64, b: u64, rounding: Rounding) -> u64 {
        if !self.is_finite(a) || !self.is_finite(b) {
            return self.special(self.to_f64(a) * self.to_f64(b), [b, a]);
        }
        self.round(self.exact(a).times(self.exact(b)), rounding)
    }

    pub fn fma(self, a: u64, b: u64, c: u64, rounding: Rounding) -> u64 {
        if [a, b, c].iter().any(|&x| !self.is_finite(x)) {
            return self.special(
                self.to_f64(a).mul_add(self.to_f64(b), self.to_f64(c)),
                [b, c, a],
            );
        }
        let (product, addend) = (self.exact(a).times(self.exact(b)), self.exact(c));
        let mut sum = match (product.digits, addend.digits) {
            (0, _) => addend,
            (_, 0) => product,
            _ => product.plus(addend),
        };
        if sum.digits == 0 && product.negative != addend.negative {
            sum.negative = rounding == Rounding::Down;
        }
        self.round(sum, rounding)
    }

    pub fn div(self, a: u64, b: u64, rounding: Rounding) -> u64 {
        if [a, b]
            .iter()
            .any(|&x| !self.is_finite(x) || self.magnitude(x) == 0)
        {
            return self.special(self.to_f64(a) / self.to_f64(b), [a, b]);
        }
        let (a, b) = (self.exact(a).with_top(126), self.exact(b));
        let digits = (a.digits / b.digits) | u128::from(a.digits % b.digits != 0);
        self.round(
            Exact {
                negative: a.negative != b.negative,
                digits,
                power: a.power - b.power,
            },
            rounding,
        )
    }

    pub fn sqrt(self, a: u64, rounding: Rounding) -> u64 {
        if a == 0 || a >= self.infinity() {
            return self.special(self.to_f64(a).sqrt(), [a]);
        }
        let a = self.exact(a).with_top(124);
        let a = a.with_top(124 + (a.power & 1) as u32);
        let root = a.digits.isqrt();
        self.round(
            Exact {
                digits: root | u128::from(root * root != a.digits),
                power: a.power / 2,
                ..a
            },
            rounding,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::{Format, Rounding::*};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(4096))]

        #[test]
        fn nearest_is_the_cpus_own_arithmetic(a: u64, b: u64, c: u64, close: bool) {
            // Numbers of like size, so that sums cancel, as often as unrelated ones.
            let (b, c) = if close { (b >> 12 | 0x3FF << 52, a ^ 1 << 63 ^ c >> 13) } else { (b, c) };
            let (f, [x, y, z]) = (Format::DOUBLE, [a, b, c].map(f64::from_bits));
            for (soft, hard) in [
                (f.add(a, c, Nearest), x + z),
                (f.mul(a, b, Nearest), x * y),
                (f.fma(a, b, c, Nearest), x.mul_add(y, z)),
                (f.div(a, b, Nearest), x / y),
                (f.sqrt(a, Nearest), x.sqrt()),
            ] {
                prop_assert!(soft == hard.to_bits() || f.is_nan(soft) && hard.is_nan());
            }
        }

        #[test]
        fn directed_products_bracket_the_exact_one(a in 0u32..0x7F80_0000, b in 0u32..0x7F80_0000, negative: bool) {
            let (f, a, b) = (Format::SINGLE, u64::from(a) | u64::from(negative) << 31, u64::from(b));
            let exact = f.to_f64(a) * f.to_f64(b);
            let [down, up, zero] = [Down, Up, Zero].map(|rounding| f.mul(a, b, rounding));
            prop_assert!(f.to_f64(down) <= exact && exact <= f.to_f64(up));
            prop_assert_eq!(down.abs_diff(up), u64::from(f.to_f64(down) != exact));
            prop_assert_eq!(zero, if negative { up } else { down });
        }
    }
}

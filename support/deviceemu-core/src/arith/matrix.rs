//! The arithmetic of a tensor core, as an H100 does it: D = A B + C.
//!
//! It is not a chain of `fma`s. A run of products is worked out exactly, and lined up with the sum
//! so far by the largest exponent among them all. Each term is cut off 25 bits after that one's
//! point. The terms are added exactly, and the total is cut off to an `f32`, or rounded to an `f16`.

use super::{Format, Rounding};

/// The type of a matrix's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    F16,
    Bf16,
    /// An `f32` whose last 13 bits are ignored.
    Tf32,
    F32,
}

/// The bits that a term keeps after the point, and the least exponent that terms are lined up by.
const KEPT_BITS: i32 = 25;
const LEAST_EXPONENT: i32 = -133;
/// The exponent that stands for a zero, and for an infinity or a NaN. The latter outweighs the former.
const ZERO: i32 = -1 << 12;
const NOT_FINITE: i32 = 1 << 14;
/// So many columns fill one of the CPU's vector registers.
const PART: usize = 8;

impl Element {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "f16" => Self::F16,
            "bf16" => Self::Bf16,
            "tf32" => Self::Tf32,
            "f32" => Self::F32,
            _ => return None,
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::F16 | Self::Bf16 => 2,
            Self::Tf32 | Self::F32 => 4,
        }
    }

    /// The bits of its exponent and of its fraction, and those after them that are ignored.
    fn fields(self) -> [u32; 3] {
        match self {
            Self::F16 => [5, 10, 0],
            Self::Bf16 => [8, 7, 0],
            Self::Tf32 => [8, 10, 13],
            Self::F32 => [8, 23, 0],
        }
    }
}

/// Numbers taken apart. Each is its significand, which is between -2 and 2, times 2 to its exponent.
struct Parts {
    significands: Vec<f32>,
    exponents: Vec<i32>,
}

impl Parts {
    #[inline(always)]
    fn of(element: Element, values: &[u32]) -> Self {
        let [exponent_bits, fraction_bits, ignored] = element.fields();
        let (all_ones, unit) = ((1 << exponent_bits) - 1, 1 << fraction_bits);
        let (mut significands, mut exponents) = (vec![0.0; values.len()], vec![0; values.len()]);
        for ((&bits, significand), exponent) in
            values.iter().zip(&mut significands).zip(&mut exponents)
        {
            let bits = (bits >> ignored) as i32;
            let field = bits >> fraction_bits & all_ones;
            let whole = bits & (unit - 1) | if field == 0 { 0 } else { unit };
            let sign = (bits as u32) >> (exponent_bits + fraction_bits) << 31;
            *significand = f32::from_bits((whole as f32 / unit as f32).to_bits() | sign);
            *exponent = match (whole, field == all_ones) {
                (0, _) => ZERO,
                (_, true) => NOT_FINITE,
                _ => field.max(1) - all_ones / 2,
            };
        }
        Self {
            significands,
            exponents,
        }
    }

    /// A number with the same sign that is an infinity, a NaN or zero only if this one is.
    fn class(&self, index: usize) -> f32 {
        match (self.significands[index], self.exponents[index]) {
            (x, NOT_FINITE) if x.abs() == 1.0 => x * f32::INFINITY,
            (_, NOT_FINITE) => f32::NAN,
            (x, _) => x,
        }
    }
}

/// One warp's product. A is `m` by `k` and B is `k` by `n`, where `n` is a multiple of 8.
#[derive(Clone, Copy)]
pub struct Product {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    /// How many products are added at once.
    pub run: usize,
    /// The elements of A and B, of C, and of D.
    pub factors: Element,
    pub addend: Element,
    pub result: Element,
}

impl Product {
    /// Turns `sums` from C into D. Each matrix is its elements' bits, row after row.
    pub fn multiply(&self, a: &[u32], b: &[u32], sums: &mut [u32]) {
        if self.addend != self.result {
            return self.multiply_mixed(a, b, sums);
        }
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the CPU has just said that it has them.
            return unsafe { self.multiply_with_vectors(a, b, sums) };
        }
        self.multiply_inline(a, b, sums)
    }

    /// If only one of C and D is of `f16`, the product is of `f32`, and that one is converted.
    #[cold]
    fn multiply_mixed(&self, a: &[u32], b: &[u32], sums: &mut [u32]) {
        let convert = |sums: &mut [u32], to: Format, from: Format| {
            for sum in sums {
                *sum = match from.is_nan((*sum).into()) {
                    true => to.nan([]),
                    false => to.convert(from, (*sum).into(), Rounding::Nearest),
                } as u32;
            }
        };
        if self.addend == Element::F16 {
            convert(sums, Format::SINGLE, Format::HALF);
        }
        let (addend, result) = (Element::F32, Element::F32);
        Self {
            addend,
            result,
            ..*self
        }
        .multiply(a, b, sums);
        if self.result == Element::F16 {
            convert(sums, Format::HALF, Format::SINGLE);
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn multiply_with_vectors(&self, a: &[u32], b: &[u32], sums: &mut [u32]) {
        self.multiply_inline(a, b, sums)
    }

    #[inline(always)]
    fn multiply_inline(&self, a: &[u32], b: &[u32], sums: &mut [u32]) {
        let (a, b) = (Parts::of(self.factors, a), Parts::of(self.factors, b));
        for first in (0..self.k).step_by(self.run) {
            let c = Parts::of(self.result, sums);
            for (index, sums) in sums.as_chunks_mut::<PART>().0.iter_mut().enumerate() {
                let (row, column) = (index * PART / self.n, index * PART % self.n);
                let starts = [row * self.k + first, first * self.n + column, index * PART];
                let (totals, tops) = self.add_terms([&a, &b, &c], starts);
                let mut is_usual = self.result == Element::F32;
                for part in 0..PART {
                    // An `f32` has all but the last 29 bits of an `f64`'s fraction.
                    sums[part] =
                        (f64::from_bits(totals[part].to_bits() >> 29 << 29) as f32).to_bits();
                    is_usual &= (tops[part] > -100) & (tops[part] < 120);
                }
                if !is_usual {
                    for part in 0..PART {
                        let starts = [starts[0], starts[1] + part, starts[2] + part];
                        sums[part] = self.round(match tops[part] > NOT_FINITE / 2 {
                            true => self.not_finite([&a, &b, &c], starts),
                            false => totals[part],
                        });
                    }
                }
            }
        }
    }

    /// For neighbouring columns, the totals of one run, and the exponents that they were lined up by.
    #[inline(always)]
    fn add_terms(
        &self,
        [a, b, c]: [&Parts; 3],
        [in_a, in_b, in_c]: [usize; 3],
    ) -> ([f64; PART], [i32; PART]) {
        #[inline(always)]
        fn part<T: Copy>(all: &[T], start: usize) -> [T; PART] {
            *all[start..].first_chunk().expect("rows have whole parts")
        }
        let (mut tops, exponents) = ([LEAST_EXPONENT; PART], part(&c.exponents, in_c));
        (0..PART).for_each(|i| tops[i] = tops[i].max(exponents[i]));
        for k in 0..self.run {
            let (x, y) = (a.exponents[in_a + k], part(&b.exponents, in_b + k * self.n));
            (0..PART).for_each(|i| tops[i] = tops[i].max(x + y[i]));
        }
        let (mut totals, significands) = ([0.0; PART], part(&c.significands, in_c));
        (0..PART).for_each(|i| totals[i] = term(significands[i], exponents[i] - tops[i]).into());
        // Sixteen terms could overflow 32 bits.
        for half in [0..self.run / 2, self.run / 2..self.run] {
            let mut sums = [0; PART];
            for k in half {
                let (x, e) = (a.significands[in_a + k], a.exponents[in_a + k]);
                let y = part(&b.significands, in_b + k * self.n);
                let f = part(&b.exponents, in_b + k * self.n);
                (0..PART).for_each(|i| sums[i] += term(x * y[i], e + f[i] - tops[i]));
            }
            (0..PART).for_each(|i| totals[i] += f64::from(sums[i]));
        }
        (0..PART)
            .for_each(|i| totals[i] *= f64::from_bits(((tops[i] - KEPT_BITS + 1023) as u64) << 52));
        (totals, tops)
    }

    /// The total of a run that has an infinity or a NaN.
    #[cold]
    fn not_finite(&self, [a, b, c]: [&Parts; 3], [in_a, in_b, in_c]: [usize; 3]) -> f64 {
        let products = (0..self.run).map(|k| a.class(in_a + k) * b.class(in_b + k * self.n));
        (products.sum::<f32>() + c.class(in_c)).into()
    }

    #[inline(never)]
    fn round(&self, total: f64) -> u32 {
        let (format, rounding) = match self.result {
            Element::F16 => (Format::HALF, Rounding::Nearest),
            _ if total.abs() >= 2f64.powi(128) => (Format::SINGLE, Rounding::Nearest),
            _ => (Format::SINGLE, Rounding::Zero),
        };
        match format.convert(Format::DOUBLE, total.to_bits(), rounding) {
            _ if total.is_nan() => format.nan([]) as u32,
            bits if format.magnitude(bits) == 0 => 0,
            bits => bits as u32,
        }
    }
}

/// A term in units of its last kept bit. Its exponent is `below` the top one's by 0 or less.
#[inline(always)]
fn term(significand: f32, below: i32) -> i32 {
    let scale = f32::from_bits(((below.min(0) + KEPT_BITS + 127).max(0) as u32) << 23);
    // SAFETY: a significand, or a product of two, is between -4 and 4, and the scale is at most 2^25.
    unsafe { (significand * scale).to_int_unchecked() }
}

//! Floating-point instructions. The `.approx` ones are worked out in doubles and rounded, which
//! is well inside their documented error.

use super::formula::formula;
use super::{Format, Formula, Modifiers, Rounding};
use crate::ptx::Type;

type Operation = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

pub fn formula_of(name: &str, ty: Type, m: &mut Modifiers) -> Option<Formula> {
    let f = Format::of(ty)?;
    let (flush, saturate) = (m.flag("ftz"), m.flag("sat"));
    let rectify = name == "fma" && m.flag("relu");
    let (arity, operation) = operation(name, if flush { f.flushing() } else { f }, m)?;
    if flush && ty == Type::F64 {
        // The two approximations that take `.ftz` read and write the upper half only.
        let upper = move |x: u64| f.flush(x) >> 32 << 32;
        return formula(ty, &[ty], move |x| match operation(x.map(upper)) {
            nan if f.is_nan(nan) => 0x7FFF_FFFF << 32,
            result => upper(result),
        });
    }
    let one = move |operands: [u64; 4]| {
        let result = if flush {
            f.flush(operation(operands.map(|x| f.flush(x))))
        } else {
            operation(operands)
        };
        if saturate {
            f.saturate(result)
        } else if rectify {
            f.rectify(result)
        } else {
            result
        }
    };
    let sources = &[ty; 3][..arity];
    if ty.is_pair() {
        formula(ty, sources, move |x| {
            one(x.map(|x| x & 0xFFFF)) | one(x.map(|x| x >> 16)) << 16
        })
    } else {
        formula(ty, sources, one)
    }
}

fn operation(name: &str, f: Format, m: &mut Modifiers) -> Option<(usize, Operation)> {
    let approximate = m.one_of(&["approx", "full"]);
    let r = m.rounding("").unwrap_or(Rounding::Nearest);
    let real = |function: fn(f64) -> f64| -> (usize, Operation) {
        (
            1,
            Box::new(move |[a, ..]| match function(f.to_f64(a)) {
                result if result.is_nan() => f.nan([a]),
                result => f.nearest(result),
            }),
        )
    };
    let unless_nan = move |a: u64, result: u64| if f.is_nan(a) { f.nan([a]) } else { result };
    Some(match name {
        "add" => (2, Box::new(move |[a, b, ..]| f.add(a, b, r))),
        "sub" => (
            2,
            Box::new(move |[a, b, ..]| f.add(a, unless_nan(b, b ^ f.sign()), r)),
        ),
        "mul" => (2, Box::new(move |[a, b, ..]| f.mul(a, b, r))),
        "fma" | "mad" => (3, Box::new(move |[a, b, c, _]| f.fma(a, b, c, r))),
        // It multiplies by a reciprocal that has no subnormals.
        "div" if approximate == Some("approx") => (
            2,
            Box::new(move |[a, b, ..]| match f.flush(f.div(f.one(), b, r)) {
                zero if f.magnitude(zero) == 0 => f.mul(a, zero, r),
                _ => f.div(a, b, r),
            }),
        ),
        "div" => (2, Box::new(move |[a, b, ..]| f.div(a, b, r))),
        "rcp" => (1, Box::new(move |[a, ..]| f.div(f.one(), a, r))),
        "sqrt" => (1, Box::new(move |[a, ..]| f.sqrt(a, r))),
        "rsqrt" => real(|x| x.sqrt().recip()),
        "sin" => real(f64::sin),
        "cos" => real(f64::cos),
        // Not every C library gives minus infinity for minus zero.
        "lg2" => real(|x| if x == 0.0 { -f64::INFINITY } else { x.log2() }),
        "ex2" => real(f64::exp2),
        "tanh" => real(f64::tanh),
        "abs" => (1, Box::new(move |[a, ..]| unless_nan(a, f.magnitude(a)))),
        "neg" => (1, Box::new(move |[a, ..]| unless_nan(a, a ^ f.sign()))),
        "copysign" => (2, Box::new(move |[a, b, ..]| a & f.sign() | f.magnitude(b))),
        "min" | "max" => {
            let (least, keep_nan) = (name == "min", m.flag("NaN"));
            // `.xorsign.abs` chooses by magnitude, and multiplies the signs.
            let signs = if m.flag("xorsign") && m.flag("abs") {
                f.sign()
            } else {
                0
            };
            let choose = move |[a, b, ..]: [u64; 4]| {
                let (sign, a, b) = ((a ^ b) & signs, a & !signs, b & !signs);
                match (f.is_nan(a), f.is_nan(b)) {
                    (false, false) if f.to_f64(a).total_cmp(&f.to_f64(b)).is_lt() == least => {
                        a | sign
                    }
                    (false, false) => b | sign,
                    (false, true) if !keep_nan => a | sign,
                    (true, false) if !keep_nan => b | sign,
                    _ => f.nan([b, a]),
                }
            };
            (2, Box::new(choose))
        }
        _ => return None,
    })
}

//! Comparisons, and the instructions that choose by one.

use super::formula::formula;
use super::{Format, Formula, Modifiers};
use crate::ptx::Type;
use std::cmp::Ordering;

/// A comparison, as the outcomes for which it is true.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub unordered: bool,
}

impl Comparison {
    pub fn named(name: &str) -> Option<Self> {
        let ordered = name.strip_suffix('u').unwrap_or(name);
        let (less, equal, greater) = match ordered {
            "eq" => (false, true, false),
            "ne" => (true, false, true),
            "lt" | "lo" => (true, false, false),
            "le" | "ls" => (true, true, false),
            "gt" | "hi" => (false, false, true),
            "ge" | "hs" => (false, true, true),
            "num" => (true, true, true),
            "nan" => (false, false, false),
            _ => return None,
        };
        Some(Self {
            less,
            equal,
            greater,
            unordered: ordered != name || name == "nan",
        })
    }

    fn holds(self, ty: Type, flush: bool, a: u64, b: u64) -> bool {
        let order = match Format::of(ty) {
            Some(f) if flush => f.to_f64(f.flush(a)).partial_cmp(&f.to_f64(f.flush(b))),
            Some(f) => f.to_f64(a).partial_cmp(&f.to_f64(b)),
            None => Some(ty.value(a).cmp(&ty.value(b))),
        };
        match order {
            Some(Ordering::Less) => self.less,
            Some(Ordering::Equal) => self.equal,
            Some(Ordering::Greater) => self.greater,
            None => self.unordered,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Logic {
    And,
    Or,
    Xor,
}

impl Logic {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "and" => Some(Self::And),
            "or" => Some(Self::Or),
            "xor" => Some(Self::Xor),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}

/// `ty` is the opcode's first type.
pub fn formula_of(name: &str, ty: Type, m: &mut Modifiers) -> Option<Formula> {
    let flush = m.flag("ftz");
    match name {
        "setp" if !ty.is_pair() => {
            let comparison = m.take(Comparison::named)?;
            formula(Type::PRED, &[ty; 2], move |[a, b, ..]| {
                comparison.holds(ty, flush, a, b).into()
            })
        }
        "set" => {
            let (comparison, source, logic) =
                (m.take(Comparison::named)?, m.ty()?, m.take(Logic::named));
            let truth = Format::of(ty).map_or(u64::MAX, Format::one);
            let one = move |a, b, c: u64| {
                let holds = comparison.holds(source, flush, a, b).into();
                truth * u64::from(logic.map_or(holds, |logic| logic.apply(holds, c as u32)))
            };
            let sources = &[source, source, Type::PRED][..2 + usize::from(logic.is_some())];
            match source.is_pair() {
                true => formula(ty, sources, move |[a, b, c, _]| {
                    one(a & 0xFFFF, b & 0xFFFF, c) & 0xFFFF | one(a >> 16, b >> 16, c) << 16
                }),
                false => formula(ty, sources, move |[a, b, c, _]| one(a, b, c)),
            }
        }
        "slct" => {
            let (tested, at_least) = (m.ty()?, Comparison::named("ge")?);
            formula(ty, &[ty, ty, tested], move |[a, b, c, _]| {
                if at_least.holds(tested, flush, c, 0) {
                    a
                } else {
                    b
                }
            })
        }
        "testp" => {
            let f = Format::of(ty)?;
            let class = m.one_of(&[
                "finite",
                "infinite",
                "number",
                "notanumber",
                "normal",
                "subnormal",
            ])?;
            formula(Type::PRED, &[ty], move |[a, ..]| {
                u64::from(match class {
                    "finite" => f.is_finite(a),
                    "infinite" => f.magnitude(a) == f.infinity(),
                    "number" => !f.is_nan(a),
                    "notanumber" => f.is_nan(a),
                    "normal" => f.is_finite(a) && !f.is_subnormal(a),
                    _ => f.is_subnormal(a),
                })
            })
        }
        _ => None,
    }
}

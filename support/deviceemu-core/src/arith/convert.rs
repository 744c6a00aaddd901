//! `cvt`.

use super::formula::formula;
use super::{Format, Formula, Modifiers, Rounding};
use crate::ptx::Type;

fn to_whole(x: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Nearest => x.round_ties_even(),
        Rounding::Zero => x.trunc(),
        Rounding::Down => x.floor(),
        Rounding::Up => x.ceil(),
    }
}

/// Rounds an `f32` to 10 bits of fraction. With no `rounding`, ties go away from zero.
pub fn to_tf32(bits: u32, rounding: Option<Rounding>) -> u32 {
    const DROPPED: u32 = (1 << 13) - 1;
    let nudge = match rounding {
        None if !f32::from_bits(bits).is_finite() => 0,
        None => DROPPED / 2 + 1,
        _ if f32::from_bits(bits).is_nan() => return i32::MAX as u32 & !DROPPED,
        Some(Rounding::Nearest) => DROPPED / 2 + (bits >> 13 & 1),
        Some(_) => 0,
    };
    (bits + nudge) & !DROPPED
}

pub fn cvt_to_tf32(m: &mut Modifiers) -> Option<Formula> {
    let rounding = match m.one_of(&["rna", "rn", "rz"])? {
        "rna" => None,
        "rn" => Some(Rounding::Nearest),
        _ => Some(Rounding::Zero),
    };
    let (rectify, stays_finite) = (m.flag("relu"), m.flag("satfinite"));
    formula(Type::F32, &[Type::F32], move |[a, ..]| {
        let x = f32::from_bits(to_tf32(a as u32, rounding));
        match x.to_bits().into() {
            _ if rectify && x <= 0.0 => 0,
            bits if stays_finite && !x.is_finite() => bits - (1 << 13),
            bits => bits,
        }
    })
}

pub fn cvt(to: Type, m: &mut Modifiers) -> Option<Formula> {
    let from = m.ty()?;
    let (flush, saturate) = (m.flag("ftz"), m.flag("sat"));
    let (whole, rounding) = (m.rounding("i"), m.rounding("").unwrap_or(Rounding::Nearest));
    // `.ftz` concerns singles only, and not on their way to or from halves.
    let flush = flush && to != Type::F16 && from != Type::F16;
    let flushed = move |f: Format, x| {
        if flush && f == Format::SINGLE {
            f.flush(x)
        } else {
            x
        }
    };
    let (rectify, stays_finite) = (m.flag("relu"), m.flag("satfinite"));
    let finish = move |f: Format, x| {
        let x = flushed(f, x);
        let x = x - u64::from(stays_finite && f.magnitude(x) == f.infinity());
        match (saturate, rectify) {
            (true, _) => f.saturate(x),
            (_, true) => f.rectify(x),
            _ => x,
        }
    };
    match (Format::of(to), Format::of(from)) {
        (None, None) if saturate => formula(to, &[from], move |[a, ..]| to.saturate(from.value(a))),
        (None, None) => formula(to, &[from], |[a, ..]| a),
        (Some(f), None) => formula(to, &[from], move |[a, ..]| {
            finish(f, f.integer(from.value(a), rounding))
        }),
        (None, Some(f)) => {
            let whole = whole?;
            let of_nan = if from.bits == 64 || to.bits == 64 {
                1 << (to.bits - 1)
            } else {
                0
            };
            formula(to, &[from], move |[a, ..]| match f.to_f64(flushed(f, a)) {
                x if x.is_nan() => of_nan,
                x => to.saturate(to_whole(x, whole) as i128),
            })
        }
        (Some(_), Some(_))
            if to == from && to.bits > 16 && !flush && !saturate && whole.is_none() =>
        {
            formula(to, &[from], |[a, ..]| a)
        }
        // A `bf16` is a single's upper half, so even a NaN keeps its bits.
        (Some(Format::SINGLE), Some(Format::BRAIN)) if !flush && !saturate => {
            formula(to, &[from], |[a, ..]| a << 16)
        }
        (Some(f), Some(source)) => {
            let rounded = if flush && f == Format::SINGLE {
                f.flushing()
            } else {
                f
            };
            let one = move |a| {
                let a = if flush && from == Type::F32 && source.is_nan(a) {
                    source.nan([])
                } else {
                    flushed(source, a)
                };
                finish(
                    f,
                    match whole {
                        _ if source.is_nan(a) && to.bits < 64 && from.bits < 64 => f.nan([]),
                        Some(whole) if !source.is_nan(a) => {
                            f.nearest(to_whole(source.to_f64(a), whole))
                        }
                        _ => rounded.convert(source, a, rounding),
                    },
                )
            };
            match to.is_pair() {
                true => formula(to, &[from; 2], move |[a, b, ..]| one(a) << 16 | one(b)),
                false => formula(to, &[from], move |[a, ..]| one(a)),
            }
        }
    }
}

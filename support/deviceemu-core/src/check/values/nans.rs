//! Instructions that make a NaN of numbers.

use super::registers::Taints;
use super::taint::Warp;
use crate::arith::Format;
use crate::decode::Computation;
use crate::finding::Flaw;
use crate::lanes::{lanes, mask_of, Mask, LANES};
use crate::ptx::Type;
use crate::registers::{Registers, Slot};

impl Taints {
    /// The lanes of `mask` have just made a computation, whose result `replaced` these values.
    /// Taints each NaN that is new. `is_constant` says which registers hold a literal.
    pub fn find_nans(
        &mut self,
        computation: &Computation,
        (values, replaced): (&Registers, &[u64; LANES]),
        (warp, mask): (Warp, Mask),
        is_constant: impl Fn(Slot) -> bool,
    ) {
        let Computation {
            formula,
            result,
            sources,
            ..
        } = computation;
        let Some(format) = Format::of(formula.result) else {
            return;
        };
        let results = values.read(*result);
        for half in 0..=u32::from(formula.result.is_pair()) {
            let nans = mask_of(|lane| format.is_nan(part(formula.result, results[lane], half)));
            for lane in lanes(nans & mask & !self.lanes(*result)) {
                let number = |(&ty, slot): (&Type, &Slot)| {
                    let bits = if slot == result {
                        replaced[lane]
                    } else {
                        values.lane(*slot, lane)
                    };
                    Some(Format::of(ty)?.to_f64(part(ty, bits, half)))
                };
                let operands: Vec<f64> = formula
                    .sources
                    .iter()
                    .zip(sources)
                    .filter_map(number)
                    .collect();
                let flaw = match operands[..] {
                    _ if operands.iter().any(|x| x.is_nan()) => continue,
                    [_, f64::INFINITY, f64::INFINITY]
                        if sources[1..].iter().all(|&slot| is_constant(slot)) =>
                    {
                        Flaw::OutsideDomain
                    }
                    _ => Flaw::Nan { operands },
                };
                self.set(*result, lane, warp.taint(lane, flaw));
            }
        }
    }
}

/// The bits of one number. Only a pair has a second `half`.
fn part(ty: Type, bits: u64, half: u32) -> u64 {
    match ty.is_pair() {
        true => bits >> (16 * half) & 0xFFFF,
        false => ty.extend(bits),
    }
}

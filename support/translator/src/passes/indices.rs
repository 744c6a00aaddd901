//! Simplifies the indices in addresses, so that `a[i]` and `a[i + 1]` are seen to be neighbours.

use crate::ir::{Address, Definitions, Function, Op, Term, Type};

/// An index is followed back through at most this many instructions.
const MOST_STEPS: usize = 8;

pub fn simplify(function: &mut Function) {
    let definitions = function.definitions();
    let simpler = function.instructions().map(|it| match &it.op {
        Op::Address(address) => Some(simplified(address.clone(), &definitions)),
        _ => None,
    });
    let simpler: Vec<Option<Address>> = simpler.collect();
    for (instruction, address) in function.instructions_mut().zip(simpler) {
        if let Some(address) = address {
            instruction.op = Op::Address(address);
        }
    }
}

fn simplified<'a>(mut address: Address<'a>, definitions: &Definitions<'_, 'a>) -> Address<'a> {
    for term in &mut address.terms {
        for _ in 0..MOST_STEPS {
            let Some((simpler, constant)) = step_back(term, definitions) else {
                break;
            };
            address.offset = (address.offset).wrapping_add(constant.wrapping_mul(term.scale));
            *term = simpler;
        }
    }
    address
}

/// An earlier value to use as the index, and what must then be added to it.
fn step_back<'a>(term: &Term<'a>, definitions: &Definitions<'_, 'a>) -> Option<(Term<'a>, i64)> {
    let is_wide = term.index.ty == Type::I64;
    let (index, is_signed, constant) = match definitions.of(&term.index.value)? {
        Op::Cast(name @ ("sext" | "zext"), narrow) if is_wide => (narrow, *name == "sext", 0),
        Op::Binary {
            name,
            flags,
            operands: [index, constant],
        } => {
            // A narrower sum must not wrap round. An overflow of `int` is left for the emulator to see.
            let is_unsigned_sum = !term.is_signed && flags.contains(&"nuw");
            let is_sum =
                *name == "add" && (is_wide || is_unsigned_sum) || flags.contains(&"disjoint");
            let constant = constant
                .constant()
                .filter(|&it| is_sum && (is_wide || it >= 0))?;
            (index, term.is_signed, constant)
        }
        _ => return None,
    };
    let simpler = Term {
        index: index.clone(),
        is_signed,
        scale: term.scale,
    };
    Some((simpler, constant))
}

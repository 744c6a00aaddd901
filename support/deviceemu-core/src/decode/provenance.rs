//! Which of a kernel's pointer parameters it can write through. Memory that it only reads can
//! hold no race, and the race checker then keeps no history of it.

use super::resolve::{Arg, Body, Line};
use super::symbols::Symbol;
use super::usage::Usage;

/// Stands for a pointer that came out of memory, or from a parameter too far along to have a bit.
const ANYWHERE: u64 = 1 << 63;

/// See `Function::written_through`.
pub fn written_through(body: &Body, usage: &Usage) -> Option<u64> {
    let mut origins = vec![0; body.registers.len()];
    let mut pending: Vec<usize> = (0..body.lines.len()).rev().collect();
    while let Some(index) = pending.pop() {
        let line = &body.lines[index];
        let inherited = line
            .reads()
            .into_iter()
            .fold(0, |sum, register| sum | origins[register]);
        for (element, register) in line.writes().into_iter().enumerate() {
            let new = match line.address() {
                Some(_) if body.registers[register].bits < 64 || line.has("f64") => 0,
                Some((Arg::Symbol(Symbol::KernelParameter(span), _), offset)) => {
                    1 << (u64::from(span.offset).wrapping_add_signed(offset) / 8 + element as u64)
                        .min(63)
                }
                Some(_) => ANYWHERE,
                None => inherited,
            };
            if new & !origins[register] != 0 {
                origins[register] |= new;
                pending.extend(&usage.readers[register]);
            }
        }
    }
    let targets = |line: &Line| match (line.name(), line.address()) {
        ("call", _)
            if !line
                .operands
                .iter()
                .any(|operand| matches!(operand, Arg::Unknown(_))) =>
        {
            ANYWHERE
        }
        ("cp", _) if line.opcode.contains(".global.shared") => ANYWHERE,
        ("wmma", _) if line.has("load") => 0,
        // Any other instruction with an address is taken to write, so a new one hides no race.
        ("ld" | "ldu" | "tex" | "tld4" | "prefetch" | "prefetchu", _) => 0,
        (_, Some((base, _)))
            if !["shared", "local", "param"]
                .iter()
                .any(|space| line.has(space)) =>
        {
            base.registers()
                .into_iter()
                .fold(0, |sum, register| sum | origins[register])
        }
        _ => 0,
    };
    Some(body.lines.iter().fold(0, |sum, line| sum | targets(line)))
        .filter(|written| written & ANYWHERE == 0)
}

//! What is known of the alignment of an address in a variable. LLVM loses it at the cast to generic.

use crate::ir::{Definitions, Op, Term, Typed, Value, Variable};

/// An index is followed back through this many instructions.
const DEEPEST: u32 = 4;

/// A power of two that divides `root + terms + offset`.
pub fn of<'a>(
    root: &Value<'a>,
    terms: &[Term<'a>],
    offset: i64,
    definitions: &Definitions<'_, 'a>,
    variables: &[Variable],
) -> u64 {
    let root = match definitions.of(root) {
        Some(Op::Cast("addrspacecast", pointer)) => &pointer.value,
        _ => root,
    };
    let variable = variables.iter().find(|it| *root == Value::Global(it.name));
    let align = variable.and_then(|it| Some(it.contents.as_ref().ok()?.align));
    let of_term =
        |term: &Term<'a>| term.scale.trailing_zeros() + zeros(&term.index, definitions, DEEPEST);
    let least = terms
        .iter()
        .map(of_term)
        .fold(offset.trailing_zeros(), u32::min);
    1 << least.min(align.unwrap_or(1).max(1).trailing_zeros())
}

/// How many of an integer's lowest bits are surely zeros.
fn zeros<'a>(integer: &Typed<'a>, definitions: &Definitions<'_, 'a>, depth: u32) -> u32 {
    if let Some(constant) = integer.constant() {
        return constant.trailing_zeros();
    }
    let of = |operand| zeros(operand, definitions, depth - 1);
    match definitions.of(&integer.value).filter(|_| depth > 0) {
        Some(Op::Cast("sext" | "zext" | "trunc", operand)) => of(operand),
        Some(Op::Binary {
            name,
            operands: [a, b],
            ..
        }) => match (*name, b.constant()) {
            ("shl", Some(bits @ 0..64)) => of(a) + bits as u32,
            ("mul", _) => of(a) + of(b),
            ("and", _) => of(a).max(of(b)),
            ("add" | "sub" | "or" | "xor", _) => of(a).min(of(b)),
            _ => 0,
        },
        _ => 0,
    }
}

//! An address as a sum, and what that shows of its alignment.
//!
//! clang gives an access to a variable only the alignment that it can see at once. So after a cast,
//! as in `*(float4 *)&tile[4 * i]`, it has a float's, where NVRTC would trust the cast.

use crate::ir::{Definitions, Op, Term, Typed, Value, Variable};

/// An address is followed back through this many instructions, and an index through this many.
const MOST_STEPS: usize = 16;
const DEEPEST: u32 = 6;

/// `root + terms + offset`.
pub struct Sum<'a> {
    pub root: Value<'a>,
    pub terms: Vec<Term<'a>>,
    pub offset: i64,
}

/// Powers of two that divide an address.
#[derive(Clone, Copy)]
pub struct Alignment {
    /// By what the source declares.
    pub declared: u64,
    /// By where the variable is put, which may be more. Only the copy of a struct relies on it.
    pub placed: u64,
}

impl<'a> Sum<'a> {
    pub fn of(pointer: &Typed<'a>, definitions: &Definitions<'_, 'a>) -> Self {
        let (mut root, mut terms, mut offset) = (&pointer.value, Vec::new(), 0_i64);
        for _ in 0..MOST_STEPS {
            root = match definitions.of(root) {
                Some(Op::Address(address)) => {
                    terms.extend(address.terms.iter().cloned());
                    offset = offset.wrapping_add(address.offset);
                    &address.base.value
                }
                Some(Op::Cast("addrspacecast", pointer)) => &pointer.value,
                _ => break,
            };
        }
        let root = root.clone();
        Self {
            root,
            terms,
            offset,
        }
    }

    /// `stated` is the alignment that the IR gives the access.
    pub fn alignment(
        &self,
        stated: u64,
        definitions: &Definitions<'_, 'a>,
        variables: &[Variable],
    ) -> Alignment {
        let of_term = |term: &Term<'a>| {
            term.scale.trailing_zeros() + zeros(&term.index, definitions, DEEPEST)
        };
        let zeros = self
            .terms
            .iter()
            .map(of_term)
            .fold(self.offset.trailing_zeros(), u32::min);
        let from = |align: u64| stated.max(1 << zeros.min(align.max(1).trailing_zeros()));
        let variable = variables
            .iter()
            .find(|it| self.root == Value::Global(it.name));
        let contents = variable.and_then(|it| it.contents.as_ref().ok());
        Alignment {
            declared: from(contents.map_or(1, |it| it.align)),
            placed: from(contents.map_or(1, |it| it.placed_align())),
        }
    }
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

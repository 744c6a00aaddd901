//! Finds the loads, or the stores, that can be one vector access.
//!
//! LLVM splits the copy of a `float4` into four accesses, and leaves it to a back end to join them.
//! Here accesses to neighbouring addresses gather in *runs*. A vector load happens at its first
//! member, and a vector store at its last, so a run ends at anything that it may not be moved past.

use super::{alignment, Spaces};
use crate::ir::{
    Access, Block, Definitions, Function, Instruction, Op, Space, Term, Typed, Value, Variable,
};

/// The widest access, in bytes.
const WIDEST: i64 = 16;

/// Accesses of one size, which together are aligned to their whole size.
pub struct Vector {
    /// The index in the block of each element's instruction. A load may have elements with none.
    pub elements: Vec<Option<usize>>,
}

struct Member {
    index: usize,
    offset: i64,
    align: u64,
}

struct Run<'a> {
    is_store: bool,
    /// What the members' addresses have in common: all but a constant.
    root: Value<'a>,
    terms: Vec<Term<'a>>,
    space: Space,
    size: i64,
    members: Vec<Member>,
}

pub fn vectors<'a>(
    block: &Block<'a>,
    function: &Function<'a>,
    definitions: &Definitions<'_, 'a>,
    spaces: &Spaces,
    variables: &[Variable],
) -> Vec<Vector> {
    let (mut open, mut ended): (Vec<Run>, Vec<Run>) = Default::default();
    for (index, instruction) in block.instructions.iter().enumerate() {
        let (access, ty, is_store) = match &instruction.op {
            Op::Load(access) => (access, &instruction.ty, false),
            Op::Store(access, stored) => (access, &stored.ty, true),
            op => {
                if may_touch_memory(op) {
                    ended.append(&mut open);
                }
                continue;
            }
        };
        if access.is_volatile || !matches!(ty.bits(), 8 | 16 | 32 | 64) {
            ended.append(&mut open);
            continue;
        }
        let mut new = Run::of(index, access, ty.size(), is_store, definitions, spaces);
        let Member { offset, align, .. } = &mut new.members[0];
        let known = alignment::of(&new.root, &new.terms, *offset, definitions, variables);
        *align = known.max(*align);
        let are_apart =
            |run: &Run| are_separate_objects([&run.root, &new.root], function, definitions);
        ended.extend(open.extract_if(.., |run| run.conflicts_with(&new) && !are_apart(run)));
        match open.iter_mut().find(|run| run.is_like(&new)) {
            Some(run) => run.members.append(&mut new.members),
            None => open.push(new),
        }
    }
    let runs = ended.into_iter().chain(open);
    runs.flat_map(|run| run.into_vectors(&block.instructions))
        .collect()
}

fn may_touch_memory(op: &Op) -> bool {
    const PURE: [&str; 9] = [
        "fma",
        "fabs",
        "minnum",
        "maxnum",
        "smin",
        "smax",
        "umin",
        "umax",
        "nvvm.read",
    ];
    match op.intrinsic() {
        Some(name) => !PURE.iter().any(|pure| name.starts_with(pure)),
        None => matches!(op, Op::Call { .. } | Op::Asm { .. }),
    }
}

/// Whether nothing can be reached from both: they are two variables, or one is `__restrict__`.
fn are_separate_objects<'a>(
    roots: [&Value<'a>; 2],
    function: &Function<'a>,
    definitions: &Definitions<'_, 'a>,
) -> bool {
    let parameter =
        |root: &Value| (function.parameters().iter()).find(|it| *root == Value::Local(it.name));
    // All the `extern __shared__` arrays are one, so names do not tell variables apart.
    let is_own = |root: &Value<'a>| matches!(definitions.of(root), Some(Op::Allocate { .. }));
    let is_object = |root| is_own(root) || parameter(root).is_some();
    let is_alone = |root| is_own(root) || parameter(root).is_some_and(|it| it.is_restricted);
    roots[0] != roots[1] && roots.into_iter().all(is_object) && roots.into_iter().any(is_alone)
}

impl<'a> Run<'a> {
    /// A run of one access.
    fn of(
        index: usize,
        access: &Access<'a>,
        size: u64,
        is_store: bool,
        definitions: &Definitions<'_, 'a>,
        spaces: &Spaces,
    ) -> Self {
        const MOST_STEPS: usize = 16;
        let (mut root, mut terms, mut offset): (&Typed, _, i64) = (&access.pointer, Vec::new(), 0);
        for _ in 0..MOST_STEPS {
            let Some(Op::Address(address)) = definitions.of(&root.value) else {
                break;
            };
            terms.extend(address.terms.iter().cloned());
            (root, offset) = (&address.base, offset.wrapping_add(address.offset));
        }
        let align = access.align;
        Self {
            is_store,
            root: root.value.clone(),
            terms,
            space: spaces.of(&access.pointer),
            size: size as i64,
            members: vec![Member {
                index,
                offset,
                align,
            }],
        }
    }

    fn has_base_of(&self, other: &Self) -> bool {
        self.root == other.root && self.terms == other.terms
    }

    fn is_like(&self, other: &Self) -> bool {
        self.has_base_of(other) && (self.is_store, self.size) == (other.is_store, other.size)
    }

    /// Whether this run must end before the one access of `next`.
    fn conflicts_with(&self, next: &Self) -> bool {
        let spaces = [self.space, next.space];
        if spaces[0] != spaces[1] && !spaces.contains(&Space::Generic) {
            return false;
        }
        if !self.is_store {
            return next.is_store;
        }
        let overlaps = |member: &Member| {
            let distance = next.members[0].offset.wrapping_sub(member.offset);
            -next.size < distance && distance < self.size
        };
        !self.has_base_of(next) || self.members.iter().any(overlaps)
    }

    fn into_vectors(mut self, instructions: &[Instruction]) -> Vec<Vector> {
        self.members.sort_by_key(|member| member.offset);
        self.members.dedup_by_key(|member| member.offset);
        let (mut vectors, mut rest) = (Vec::new(), &self.members[..]);
        while let Some(first) = rest.first() {
            let widths = [WIDEST, 8, 4, 2].into_iter();
            let mut fitting = widths.filter(|&it| it > self.size && it as u64 <= first.align);
            let vector = fitting.find_map(|width| self.vector(rest, width, instructions));
            let taken = vector
                .as_ref()
                .map_or(1, |it| it.elements.iter().flatten().count());
            vectors.extend(vector);
            rest = &rest[taken..];
        }
        vectors
    }

    /// The vector of `width` bytes that starts with the first of `members`, if they make one.
    fn vector(
        &self,
        members: &[Member],
        width: i64,
        instructions: &[Instruction],
    ) -> Option<Vector> {
        let mut elements = vec![None; (width / self.size) as usize];
        for member in members {
            match member.offset.checked_sub(members[0].offset)? {
                distance if distance >= width => break,
                distance if distance % self.size != 0 => return None,
                distance => elements[(distance / self.size) as usize] = Some(member.index),
            }
        }
        // Where the source loads a whole struct, so may we, though some fields are not used. That is
        // how LLVM names the fields of one.
        let first = &instructions[members[0].index];
        let is_field = |&index: &usize| {
            let Instruction {
                result, location, ..
            } = &instructions[index];
            result.is_some_and(|name| name.contains(".copyload")) && *location == first.location
        };
        let needs_its_width = elements[elements.len() / 2..].iter().any(Option::is_some);
        let is_whole = !elements.contains(&None);
        (is_whole || needs_its_width && elements.iter().flatten().all(is_field))
            .then_some(Vector { elements })
    }
}

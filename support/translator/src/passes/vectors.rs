//! Finds the loads, or the stores, that can be one vector access.
//!
//! LLVM splits the copy of a `float4` into four accesses, and leaves it to a back end to join them.
//! Here accesses to neighbouring addresses gather in *runs*. A vector load happens at its first
//! member, and a vector store at its last, so a run ends at anything that it may not be moved past.

use super::alignment::{Alignment, Sum};
use super::Spaces;
use crate::ir::{Block, Definitions, Function, Instruction, Op, Space, Term, Value, Variable};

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
    align: Alignment,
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
        let sum = Sum::of(&access.pointer, definitions);
        let member = Member {
            index,
            offset: sum.offset,
            align: sum.alignment(access.align, definitions, variables),
        };
        let mut new = Run {
            is_store,
            root: sum.root,
            terms: sum.terms,
            space: spaces.of(&access.pointer),
            size: ty.size() as i64,
            members: vec![member],
        };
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

impl Run<'_> {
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
            let mut fitting =
                widths.filter(|&it| it > self.size && it as u64 <= first.align.placed);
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
        let present = || elements.iter().flatten().map(|&index| &instructions[index]);
        let location = instructions[members[0].index].location;
        let is_struct =
            present().all(|it| it.location == location) && present().skip(1).all(is_field);
        // Where the source loads a whole struct, so may we, though some fields are not used.
        let needs_its_width = elements[elements.len() / 2..].iter().any(Option::is_some);
        let is_sound = match elements.contains(&None) {
            true => is_struct && needs_its_width && !self.is_store,
            false => is_struct || width as u64 <= members[0].align.declared,
        };
        is_sound.then_some(Vector { elements })
    }
}

/// Whether LLVM made an access by splitting the copy of a struct. Only the names that it gives tell.
fn is_field(access: &Instruction) -> bool {
    match access.op {
        Op::Load(_) => access.result.is_some_and(|name| name.contains(".copyload")),
        _ => access.op.reads().any(|name| name.contains(".sroa_idx")),
    }
}

//! What the code around a race shows. It decides the advice, and never whether there is a race.

use super::epoch::Epoch;
use super::state::BlockChecks;
use crate::access::Class;
use crate::decode::{Access, Function, Op, Point, Program, Scope, Site};
use crate::finding::RacePattern;

/// One of a race's two accesses, and its instruction unless that is a texture's or `printf`'s.
struct Side<'a> {
    site: Site,
    class: Class,
    code: Option<(&'a Function, &'a Access, Point)>,
}

impl<'a> Side<'a> {
    fn new(program: &'a Program, (epoch, class): (Epoch, Class)) -> Self {
        let site = epoch.site();
        let code = program.functions.iter().find_map(|function| {
            let (access, point) = (function.accesses()).find(|(access, _)| access.site == site)?;
            Some((function, access, point))
        });
        Self { site, class, code }
    }
}

pub fn pattern_of(
    program: &Program,
    block: &BlockChecks,
    earlier: (Epoch, Class),
    later: (Epoch, Class),
) -> RacePattern {
    let scope = match earlier.0.block == later.0.block {
        true => Scope::Block,
        false => Scope::Device,
    };
    let was_released = block.order.has_observed(earlier.0, later.0.thread());
    let sides = [earlier, later].map(|access| Side::new(program, access));
    let [earlier, later] = &sides;
    let atomic = |side: &&Side| !side.class.is_plain() && !side.class.is_volatile();
    let any = |test: fn(Class) -> bool| sides.iter().any(|side| test(side.class));

    if later.class == Class::CachedRead {
        return RacePattern::CachedRead;
    }
    if !any(Class::is_plain) && any(|class| class.scope() == Scope::Block) {
        return RacePattern::BlockScope;
    }
    if was_released {
        return RacePattern::Flag {
            writer: false,
            reader: true,
        };
    }
    if let Some(pattern) = beside_flag(&sides) {
        return pattern;
    }
    let barrier = block.last_barrier.filter(|_| scope == Scope::Block);
    let found = flag(earlier, later, scope).or_else(|| next_round(program, barrier?, &sides));
    found.unwrap_or_else(|| match sides.iter().find(atomic) {
        Some(_) => RacePattern::BesideAtomic { is_flag: false },
        None if sides.iter().any(waits_plainly) => RacePattern::PlainFlag,
        None => plain_pattern(program, &sides),
    })
}

/// A flag's word is also accessed plainly. An access that only sets it up comes before any wait
/// for it in the code, and is no such case.
fn beside_flag(sides: &[Side; 2]) -> Option<RacePattern> {
    let plain = sides.iter().find(|side| side.class.is_plain())?;
    let is_flag = |side: &&Side| matches!(side.class, Class::Signal(_) | Class::Poll(_));
    let flag = sides.iter().find(is_flag)?;
    let follows_wait = plain.site > flag.site && flag.code?.1.role.steers;
    match (follows_wait, plain.class.writes()) {
        (true, false) => Some(RacePattern::ReadAgain),
        (true, true) => Some(RacePattern::BesideAtomic { is_flag: true }),
        _ => (!flag.class.writes()).then_some(RacePattern::BesideAtomic { is_flag: true }),
    }
}

/// A flag is written after the earlier access, and one decides whether the later is made.
fn flag(earlier: &Side, later: &Side, scope: Scope) -> Option<RacePattern> {
    let ((writing, _, start), (reading, ..)) = (earlier.code?, later.code?);
    let raises = |access: &&Access| access.class.writes() && !access.class.is_plain();
    let leads_to_later = |from: Point, may_pass: &dyn Fn(&Op) -> bool| {
        let reached = reading.reachable(from, may_pass);
        reached.iter().any(|access| access.site == later.site)
    };
    // Within a block a barrier is the usual way, unless a thread really waits for the flag.
    let waits: Vec<_> = (reading.accesses())
        .filter(|(access, _)| access.role.steers && access.site != later.site)
        .filter(|(_, at)| scope == Scope::Device || !reading.loops_around(at.block).is_empty())
        .filter(|(access, _)| scope == Scope::Device || !access.class.is_volatile())
        .filter(|&(_, at)| leads_to_later(at, &|_| true))
        .collect();
    let mut flags = writing.reachable(start, |_| true);
    flags.retain(|access| raises(access) && access.site != earlier.site);
    if waits.is_empty() {
        return None;
    }
    if flags.is_empty() {
        let comes_first = |(flag, at): (&Access, Point)| {
            matches!(flag.class, Class::Signal(_))
                && !flag.role.steers
                && (writing.reachable(at, |_| true).iter())
                    .any(|access| access.site == earlier.site)
        };
        return writing
            .accesses()
            .any(comes_first)
            .then_some(RacePattern::AfterFlag);
    }

    let stops_at = |acquires: bool| {
        move |op: &Op| match op {
            Op::Fence(fence) if fence.scope >= scope && acquires => !fence.ordering.acquires,
            Op::Fence(fence) if fence.scope >= scope => !fence.ordering.releases,
            _ => true,
        }
    };
    let unfenced = writing.reachable(start, stops_at(false));
    let releases = |flag: &&Access| {
        flag.ordering.releases && flag.class.scope() >= scope
            || !unfenced.iter().any(|access| access.site == flag.site)
    };
    let acquires = |&(wait, at): &(&Access, Point)| {
        wait.ordering.acquires && wait.class.scope() >= scope
            || !leads_to_later(at, &stops_at(true))
    };
    Some(RacePattern::Flag {
        writer: !flags.iter().any(releases),
        reader: later.class.is_plain() && !waits.iter().any(acquires),
    })
}

/// The access is a plain load that a thread spins on, or comes after one.
fn waits_plainly(side: &Side) -> bool {
    let Some((function, ..)) = side.code else {
        return false;
    };
    // The compiler moves the load out of the loop and leaves that empty, unless it has a fence.
    let spins = |number: u32| {
        let block = &function.blocks[number as usize];
        let mut accesses = block.ops.iter().filter_map(Op::access);
        let only_reads = accesses.all(|access| access.class.is_plain() && !access.class.writes());
        let has_fence = block.ops.iter().any(|op| matches!(op, Op::Fence(_)));
        block.exit.successors().contains(&number)
            && (block.ops.is_empty() || has_fence && only_reads)
    };
    function.accesses().any(|(wait, at)| {
        let next = function.blocks[at.block as usize].exit.successors();
        let is_side = |access: &&Access| access.site == side.site;
        wait.class.is_plain()
            && !wait.class.writes()
            && next.into_iter().any(spins)
            && (is_side(&wait) || function.reachable(at, |_| true).iter().any(is_side))
    })
}

/// Both accesses came after the last barrier, though one stands before it in the source. An
/// unrolled loop has several copies of each, so it is the source that is compared.
fn next_round(program: &Program, barrier: Site, sides: &[Side; 2]) -> Option<RacePattern> {
    let position = |site: Site| {
        let place = program.sites.place(site);
        let column = place.source.as_ref().map(|source| source.column);
        (place.line(), column)
    };
    let mut sides = sides.each_ref();
    sides.sort_by_key(|side| position(side.site));
    let ([first, last], barrier) = (sides, position(barrier));
    let (function, _, start) = first.code?;
    let comes_next = (function.blocks[start.block as usize..].iter())
        .any(|block| block.exit.is_sync_point() && position(block.site) == barrier);
    (comes_next && position(first.site) < barrier && barrier < position(last.site)).then(|| {
        RacePattern::NextRound {
            first: program.sites.place(first.site),
            last: program.sites.place(last.site),
        }
    })
}

fn plain_pattern(program: &Program, sides: &[Side; 2]) -> RacePattern {
    let updated = sides.each_ref().map(|side| side.code?.1.role.updated);
    let same_line = program.sites.line(sides[0].site) == program.sites.line(sides[1].site);
    let site_of =
        |writes| (sides.iter().find(|side| side.class.writes() == writes)).map(|side| side.site);
    match (site_of(false), site_of(true)) {
        _ if updated[0].is_some() && updated[0] == updated[1] => RacePattern::Update,
        (None, _) if same_line => RacePattern::SameCell,
        _ if same_line => RacePattern::InPlace,
        (Some(read), Some(write)) if read < write => RacePattern::ReadThenWrite,
        _ => RacePattern::Other,
    }
}

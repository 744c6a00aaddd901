//! Data races: an access is put to shadow memory, and what that suspects is judged and reported.

use super::epoch::Epoch;
use super::race_pattern::pattern_of;
use super::shadow::Digests;
use super::state::{BlockChecks, Checker};
use crate::access::{Class, Extent, Group, Request, Target, WarpAccess};
use crate::decode::Site;
use crate::finding::{Access, Kind, Mistake, Race, RacePattern};
use crate::lanes::{lanes, thread_number};

/// An earlier access that a thread's new one races with.
struct Conflict {
    thread: u32,
    offset: usize,
    earlier: Epoch,
    class: Class,
}

impl Checker<'_> {
    #[inline]
    pub(super) fn find_races(
        &mut self,
        block: &BlockChecks,
        access: &WarpAccess,
        group: Group,
        digests: &Digests,
    ) {
        for conflict in self.conflicts(block, access, group, digests) {
            self.report_race(block, access.request, group.extent, conflict, None);
        }
    }

    /// A thread frees an allocation, which every plain access to it must happen before. Whoever
    /// gets the memory next starts afresh.
    pub fn free(&mut self, block: &BlockChecks, site: Site, thread: u32, extent: Extent) {
        let Target::Global { index, .. } = extent.target else {
            return;
        };
        self.allocations[index].touched.clear();
        let Some(shadow) = self.allocations[index].shadow.clone() else {
            return;
        };
        let request = Request::new(site, 1, Class::Write);
        shadow.visit(0..extent.len as usize, &mut |offset, earlier, class| {
            if class.is_plain() && !block.order.precedes(earlier, thread) {
                let conflict = Conflict {
                    thread,
                    offset,
                    earlier,
                    class,
                };
                self.report_race(block, request, extent, conflict, Some(RacePattern::Freed));
            }
        });
        shadow.forget();
    }

    /// Adds the accesses to shadow memory, and returns the earlier ones that do not happen before them.
    #[inline]
    fn conflicts(
        &self,
        block: &BlockChecks,
        access: &WarpAccess,
        group: Group,
        digests: &Digests,
    ) -> Vec<Conflict> {
        let mut conflicts: Vec<Conflict> = Vec::new();
        let shadow = match group.extent.target {
            Target::Global { index, .. } => self.allocations[index].shadow.as_deref(),
            Target::Shared(compartment) => block.shared[compartment]
                .as_ref()
                .map(|shared| &shared.shadow),
            Target::Local { .. } => None,
        };
        let Some(shadow) = shadow else {
            return conflicts;
        };
        let accesses = lanes(group.mask).map(|lane| {
            (
                thread_number(access.warp, lane),
                access.offsets[lane] as usize,
            )
        });
        shadow.record(
            (access.request, block.order.now()),
            accesses,
            digests,
            &block.order,
            &mut |thread, offset, earlier, class| {
                let known = conflicts.last().is_some_and(|last| {
                    last.thread == thread && last.earlier.site() == earlier.site()
                });
                let conflict = Conflict {
                    thread,
                    offset,
                    earlier,
                    class,
                };
                if !known && !self.is_excused(block, access.request, group, &conflict) {
                    conflicts.push(conflict);
                }
            },
        );
        conflicts
    }

    /// Whether the two are ordered by less than happens-before asks: by a library's shuffle or flag,
    /// or by a flag with no fence on the new access's side.
    fn is_excused(
        &self,
        block: &BlockChecks,
        Request { class, site, .. }: Request,
        group: Group,
        conflict: &Conflict,
    ) -> bool {
        let (order, thread) = (&block.order, conflict.thread);
        let is_librarys = |site| self.launch.program.sites.is_librarys(site);
        if order.has_shuffled_since(conflict.earlier, thread)
            && is_librarys(site)
            && is_librarys(conflict.earlier.site())
        {
            return true;
        }
        if !order.uses.flags || class == Class::CachedRead {
            return false;
        }
        // Thrust and CUB compact an array in place. A block raises its flag, with no fence, once it
        // has used what it read, and later blocks then write there.
        let is_in_librarys_kernel = |site| self.launch.program.sites.is_librarys_alone(site);
        if class.writes()
            && !conflict.class.writes()
            && u64::from(conflict.earlier.block) != block.index
            && [site, conflict.earlier.site()]
                .into_iter()
                .all(is_in_librarys_kernel)
        {
            return true;
        }
        // A volatile access never uses a stale copy, so it needs no acquire. NVIDIA's guide relies on that.
        if !class.is_plain() && order.has_observed(conflict.earlier, thread) {
            return true;
        }
        let flags = match group.extent.target {
            Target::Shared(_) => &block.flags,
            _ => &self.flags,
        };
        let flag = flags.get(&(group.extent.base + conflict.offset as u64));
        let was_flag_write = conflict.class.writes() && !conflict.class.is_plain();
        was_flag_write && flag.is_some_and(|flag| flag.was_read_before(thread, order))
    }

    fn report_race(
        &mut self,
        block: &BlockChecks,
        request: Request,
        extent: Extent,
        conflict: Conflict,
        pattern: Option<RacePattern>,
    ) {
        let (launch, earlier) = (self.launch, (conflict.earlier, conflict.class));
        let later = (
            block.order.epoch(request.site, conflict.thread),
            request.class,
        );
        let access = |(epoch, class): (Epoch, Class)| Access {
            at: launch.thread_at(epoch.site(), epoch.block.into(), epoch.thread()),
            kind: class.kind(),
        };
        let distance = earlier.0.distance(later.0);
        let mut sites = [request.site, earlier.0.site()];
        sites.sort_unstable();
        self.findings.add(Kind::Race, sites, block.index, 1, || {
            Mistake::Race(Race {
                access: access(later),
                earlier: access(earlier),
                location: launch.location(extent, conflict.offset as i64),
                distance,
                pattern: pattern
                    .unwrap_or_else(|| pattern_of(launch.program, block, earlier, later)),
            })
        });
        self.findings.widen_race(sites, distance);
    }
}

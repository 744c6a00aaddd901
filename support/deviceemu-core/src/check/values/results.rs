//! Unwritten values that a kernel leaves in global memory: which of them are results?
//!
//! One that is downloaded is. If the host only waits, so is one that has taken the place of what
//! it uploaded or cleared. Any other may be in scratch space.

use super::taint::{Origin, Source};
use crate::check::state::{Checker, GridChecks};
use crate::decode::Site;
use crate::finding::{BadValue, Finding, Findings, Location, Mistake, Region};
use crate::memory::{Allocation, Rows, Writer};
use std::sync::{Arc, PoisonError};

/// The mistakes that downloading `rows` brings to light: results that come from unwritten values.
/// Each is given once. Bytes that nothing touched are not among them: see [`Rows::untouched`].
pub fn downloaded(rows: &Rows) -> Vec<Finding> {
    let at = |offset| Location {
        region: Region::of(&rows.allocation, None),
        offset: offset as i64,
    };
    findings(take(rows, |_, _| true), |offset| Some(at(offset)))
}

/// The same for one of [`Outcome::leftovers`](crate::Outcome::leftovers), when the host waits and
/// downloads nothing. Only the bytes that it had uploaded or cleared are taken for results.
pub fn awaited(allocation: Arc<Allocation>) -> Vec<Finding> {
    let mut writes = allocation.buffer.host_writes.latest();
    writes.retain(|write| write.by != Writer::Copy);
    if writes.is_empty() {
        return Vec::new();
    }
    let is_result = |offset, _: &_| writes.iter().any(|write| write.covers(offset));
    findings(take(&Rows::all(allocation), is_result), |_| None)
}

/// The same if all of an allocation were a result. Asking changes nothing.
pub fn left_in(allocation: Arc<Allocation>) -> Vec<Finding> {
    findings(find(&Rows::all(allocation), |_, _| true), |_| None)
}

/// The values from one origin that some memory holds.
struct Held {
    origin: Arc<Origin>,
    first_offset: usize,
    /// How many 4-byte words have one, and the last of those.
    words: u64,
    last_word: usize,
}

/// Finds the `wanted` garbage, which then counts as written.
fn take(rows: &Rows, wanted: impl Fn(usize, &Arc<Origin>) -> bool) -> Vec<Held> {
    find(rows, |offset, origin| {
        let is_wanted = wanted(offset, origin);
        if is_wanted {
            rows.allocation.buffer.written.mark(offset..offset + 1);
        }
        is_wanted
    })
}

/// The `wanted` garbage in `rows`, other than padding.
fn find(rows: &Rows, wanted: impl Fn(usize, &Arc<Origin>) -> bool) -> Vec<Held> {
    let (written, mut all) = (&rows.allocation.buffer.written, Vec::<Held>::new());
    for row in rows.ranges().take_while(|_| !written.is_complete()) {
        written.each_garbage(row, |offset, garbage| {
            let origin = garbage.provenance.downcast::<Origin>().ok();
            let Some(origin) =
                origin.filter(|origin| !garbage.may_be_padding && wanted(offset, origin))
            else {
                return;
            };
            match all
                .iter_mut()
                .find(|held| Arc::ptr_eq(&held.origin, &origin))
            {
                Some(held) => {
                    held.words += u64::from(held.last_word != offset / 4);
                    held.last_word = offset / 4;
                }
                None => all.push(Held {
                    origin,
                    first_offset: offset,
                    words: 1,
                    last_word: offset / 4,
                }),
            }
        });
    }
    all
}

/// One finding for each pair of lines. `download` says where a value was downloaded from.
fn findings(all: Vec<Held>, download: impl Fn(usize) -> Option<Location>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for held in all {
        let Source::Left(value) = &held.origin.source else {
            continue;
        };
        let mistake = Mistake::BadValue(Box::new(BadValue {
            downloaded: download(held.first_offset),
            ..BadValue::clone(value)
        }));
        let identity = mistake.identity();
        match findings
            .iter_mut()
            .find(|known| known.mistake.identity() == identity)
        {
            Some(known) => known.count += held.words,
            None => findings.push(Finding {
                kernel: Some(value.kernel.clone()),
                mistake,
                count: held.words,
                host_line: None,
            }),
        }
    }
    findings
}

/// Unwritten values from one `origin` that one `store` has put in an allocation.
pub struct Leftover {
    allocation: Arc<Allocation>,
    origin: Arc<Origin>,
    store: Site,
}

impl Checker<'_> {
    /// The worker's blocks have finished.
    pub(in crate::check) fn hand_in_leftovers(&mut self) {
        let leftovers = self
            .values
            .left
            .drain()
            .map(|((_, store, index), origin)| Leftover {
                allocation: self.allocations[index].allocation.clone(),
                origin,
                store,
            });
        let mut all = self
            .grid
            .leftovers
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        all.extend(leftovers);
    }
}

impl GridChecks {
    /// The allocations in which the launch left unwritten values. Those that its `findings` have
    /// explained or reported already now count as written.
    pub fn leftovers(self, findings: &Findings) -> Vec<Arc<Allocation>> {
        let mut allocations = Vec::new();
        for Leftover {
            allocation,
            origin,
            store,
        } in self
            .leftovers
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
        {
            if findings.explains([origin.site, store]) || findings.has_value_from(origin.site) {
                take(&Rows::all(allocation), |_, other| {
                    Arc::ptr_eq(other, &origin)
                });
            } else {
                allocations.push(allocation);
            }
        }
        allocations.sort_by_key(|allocation| allocation.base);
        allocations.dedup_by_key(|allocation| allocation.base);
        allocations
    }
}

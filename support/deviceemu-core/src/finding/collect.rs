//! Gathers a launch's mistakes, so that each is reported once.

use super::kind::Kind;
use super::mistake::{Finding, Mistake};
use super::race::Distance;
use crate::decode::Site;
use std::collections::btree_map::{BTreeMap, Entry};

/// A mistake's occurrences, with the example from the lowest block that had one.
struct Occurrences {
    block: u64,
    example: Mistake,
    count: u64,
}

impl Occurrences {
    fn widen(&mut self, distance: Distance) {
        if let Mistake::Race(race) = &mut self.example {
            race.distance = race.distance.max(distance);
        }
    }
}

/// By kind, and by the one or two instructions involved.
#[derive(Default)]
pub struct Findings(BTreeMap<(Kind, [Site; 2]), Occurrences>);

impl Findings {
    /// Counts `count` more occurrences. Only the first is described.
    pub fn add(
        &mut self,
        kind: Kind,
        sites: [Site; 2],
        block: u64,
        count: u32,
        describe: impl FnOnce() -> Mistake,
    ) {
        let first = || Occurrences {
            block,
            example: describe(),
            count: 0,
        };
        self.0.entry((kind, sites)).or_insert_with(first).count += u64::from(count);
    }

    /// Notes that the race at `sites` was also seen between threads so far apart.
    pub fn widen_race(&mut self, sites: [Site; 2], distance: Distance) {
        if let Some(found) = self.0.get_mut(&(Kind::Race, sites)) {
            found.widen(distance);
        }
    }

    /// The example of a mistake that has been added before.
    pub fn example(&mut self, kind: Kind, sites: [Site; 2]) -> Option<&mut Mistake> {
        Some(&mut self.0.get_mut(&(kind, sites))?.example)
    }

    pub fn merge(&mut self, other: Self) {
        other
            .0
            .into_iter()
            .for_each(|(key, found)| add_to(&mut self.0, key, found));
    }

    /// Whether another mistake accounts for a bad value that went from `origin` to `used`.
    pub fn explains(&self, [origin, used]: [Site; 2]) -> bool {
        let sites_of = |kinds: &'static [Kind]| {
            let keys = self.0.keys().filter(|(kind, _)| kinds.contains(kind));
            keys.flat_map(|(_, sites)| *sites)
        };
        let mut left_out =
            sites_of(&[Kind::BadPointer, Kind::OutOfBounds, Kind::Misaligned]).peekable();
        // An access to a bad address is left out, so it may have been the missing write, or a read
        // that gave zero. But a bad value that was that address is the cause.
        left_out.peek().is_some() && left_out.all(|site| site != used)
            || sites_of(&[Kind::Race, Kind::WarpMask]).any(|site| site == origin)
    }

    /// Whether it has a use of an unwritten value from `origin`.
    pub fn has_value_from(&self, origin: Site) -> bool {
        (self.0.keys()).any(|&(kind, [site, _])| kind == Kind::Uninitialized && site == origin)
    }

    /// One finding for each kind and source line, without those that another explains.
    pub fn finish(self, kernel: &str) -> Vec<Finding> {
        let is_explained = |(&(_, sites), found): (_, &Occurrences)| {
            matches!(found.example, Mistake::BadValue(_)) && self.explains(sites)
        };
        let explained: Vec<bool> = self.0.iter().map(is_explained).collect();
        let mut by_line = BTreeMap::new();
        for (((kind, _), found), is_explained) in self.0.into_iter().zip(explained) {
            if is_explained {
                continue;
            }
            // A launch has one hang, wherever each worker was stopped.
            add_to(
                &mut by_line,
                (kind, (kind != Kind::Hang).then(|| found.example.identity())),
                found,
            );
        }
        let finding = |found: Occurrences| Finding {
            kernel: Some(kernel.into()),
            mistake: found.example,
            count: found.count,
            host_line: None,
        };
        by_line.into_values().map(finding).collect()
    }
}

fn add_to<K: Ord>(all: &mut BTreeMap<K, Occurrences>, key: K, mut new: Occurrences) {
    match all.entry(key) {
        Entry::Vacant(entry) => drop(entry.insert(new)),
        Entry::Occupied(mut entry) => {
            let kept = entry.get_mut();
            if new.block < kept.block {
                std::mem::swap(kept, &mut new);
            }
            kept.count += new.count;
            if let Mistake::Race(race) = &new.example {
                kept.widen(race.distance);
            }
            if let Some(((region, reach), (other, more))) =
                kept.example.overrun().zip(new.example.overrun())
            {
                if region == other {
                    *reach = *reach.start().min(more.start())..=*reach.end().max(more.end());
                }
            }
        }
    }
}

//! One grid's children, as they take their turns, and the races that those are in.

use super::launch::Launch;
use crate::check::{Footprint, ParentAccesses};
use crate::exec::{Child, Order};
use crate::finding::{Access, ChildAccess, LaunchMistake, Location, Region, ThreadAt};
use std::collections::VecDeque;

/// A child is compared with so many of those before it, or the work would be quadratic.
const MOST_COMPARED: usize = 1024;

pub struct Generation {
    pub parent: Launch,
    accesses: ParentAccesses,
    /// The children that have yet to run. Tail launches come last.
    pub queue: VecDeque<Child>,
    /// Those that have begun, each with what it and its descendants have touched.
    begun: Vec<(Order, Vec<Footprint>)>,
    /// What was touched before the last tail launch, which nothing here can race with any more.
    settled: Vec<Footprint>,
}

fn described(touched: &Footprint) -> ChildAccess {
    ChildAccess {
        place: touched.place.clone(),
        kind: touched.kind(),
    }
}

impl Generation {
    pub fn new(parent: Launch, mut children: Vec<Child>, accesses: ParentAccesses) -> Self {
        children.sort_by_key(|child| child.order.is_tail());
        Self {
            parent,
            accesses,
            queue: children.into(),
            begun: Vec::new(),
            settled: Vec::new(),
        }
    }

    /// The next child begins. If it is a tail launch, all that came before it is complete.
    pub fn begin(&mut self, order: Order) {
        if order.is_tail() {
            self.settled = self.take_touched();
            self.accesses = ParentAccesses::default();
        }
        self.begun.push((order, Vec::new()));
    }

    /// The child that began last, or a descendant of it, has `touched` these bytes.
    pub fn note(&mut self, touched: Vec<Footprint>) {
        if let Some((_, all)) = self.begun.last_mut() {
            all.extend(touched);
        }
    }

    /// A tail launch has ended, and takes its parent's place. A long chain of them then costs no depth.
    pub fn hand_over(&mut self, mut tail: Self) {
        tail.queue.append(&mut self.queue);
        tail.settled = self.take_touched();
        *self = tail;
    }

    /// All that its children have touched.
    pub fn take_touched(&mut self) -> Vec<Footprint> {
        let mut all = std::mem::take(&mut self.settled);
        self.begun
            .drain(..)
            .for_each(|(_, touched)| all.extend(touched));
        Footprint::merged(all)
    }

    /// A race of what the child that began last, or a descendant of it, has `touched`.
    pub fn race(&self, touched: &Footprint) -> Option<LaunchMistake> {
        let ((own, _), earlier) = self.begun.split_last()?;
        let location = |offset: usize| Location {
            region: Region::of(&touched.allocation, None),
            offset: offset as i64,
        };
        if let Some(found) = self.accesses.first_race(touched, own.point.as_ref()?) {
            let place = self.parent.kernel().program.sites.place(found.site);
            let at = ThreadAt::new(place, self.parent.shape(), found.block.into(), found.thread);
            return Some(LaunchMistake::RaceWithParent {
                child: described(touched),
                parent: Access {
                    at,
                    kind: found.kind,
                },
                location: location(found.offset),
            });
        }
        let siblings = earlier.iter().rev().take(MOST_COMPARED);
        let unordered = siblings.filter(|(order, _)| !own.follows(order));
        for other in unordered.flat_map(|(_, all)| all) {
            if other.allocation.base == touched.allocation.base {
                if let Some(offset) = touched.first_conflict(other) {
                    return Some(LaunchMistake::RaceOfChildren {
                        child: described(touched),
                        other: described(other),
                        location: location(offset),
                    });
                }
            }
        }
        None
    }
}

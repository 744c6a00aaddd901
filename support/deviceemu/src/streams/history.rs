//! Races between streams: two pieces of work that touch the same bytes with no order between them.

use super::{Clock, Ticket};
use crate::check::{Finding, Footprint, Kind, Side};
use crate::memory::Origin;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

/// How many uses of one allocation are remembered while the host waits for none of them.
const LONGEST: usize = 512;

#[derive(Clone)]
pub enum Actor {
    Kernel(Arc<str>),
    Call(&'static str),
}

struct Use {
    actor: Actor,
    ticket: Ticket,
    footprint: Footprint,
}

impl Use {
    fn side(&self) -> Side {
        let verb = self.footprint.class.verb();
        let actor = match &self.actor {
            Actor::Kernel(name) => format!("`{name}`"),
            Actor::Call(call) => call.to_string(),
        };
        let stream = match self.ticket.stream_ordinal {
            0 => "the default stream".into(),
            ordinal => format!("stream {ordinal}"),
        };
        Side { place: self.footprint.place.clone(), label: format!("{actor} on {stream} {verb} it") }
    }
}

#[derive(Default)]
pub struct History {
    /// By each allocation's address.
    uses: HashMap<u64, VecDeque<Use>>,
    /// Freed allocations, which work that is still queued may yet be found to race on.
    retired: Vec<u64>,
}

impl History {
    /// Adds work that has just run. Returns a race that it is in, with a kernel's name.
    pub fn record(
        &mut self,
        ticket: &Ticket,
        actor: &Actor,
        footprints: Vec<Footprint>,
    ) -> Option<(Arc<str>, Finding)> {
        let mut found = None;
        for mut footprint in footprints.into_iter().filter(|footprint| footprint.allocation.origin != Origin::Pageable)
        {
            footprint.ranges.tidy();
            let uses = self.uses.entry(footprint.allocation.base).or_default();
            let new = Use { actor: actor.clone(), ticket: ticket.clone(), footprint };
            let unordered = |old: &&Use| {
                old.ticket.number != ticket.number && !ticket.clock.covers(old.ticket.stream, old.ticket.number)
            };
            let mut rivals =
                uses.iter().filter(unordered).filter(|old| old.footprint.class.conflicts_with(new.footprint.class));
            found = found.or_else(|| {
                rivals.find_map(|old| Some(race(&new, old, old.footprint.ranges.first_shared(&new.footprint.ranges)?)))
            });
            if uses.len() == LONGEST {
                uses.pop_front();
            }
            uses.push_back(new);
        }
        found
    }

    pub fn retire(&mut self, base: u64) {
        self.retired.push(base);
    }

    /// For when nothing is queued.
    pub fn forget_retired(&mut self) {
        self.retired.drain(..).for_each(|base| drop(self.uses.remove(&base)));
    }

    /// Nothing is pending, so all that is still to come follows `host`.
    pub fn settle(&mut self, host: &Clock) {
        self.uses.retain(|_, uses| {
            uses.retain(|old| !host.covers(old.ticket.stream, old.ticket.number));
            !uses.is_empty()
        });
    }
}

fn race(new: &Use, old: &Use, offset: usize) -> (Arc<str>, Finding) {
    // A kernel has a line to show, so it goes first.
    let (first, second) = if new.footprint.place.is_some() { (new, old) } else { (old, new) };
    let advice =
        "order the streams: record an event on one and make the other wait for it, or synchronise between the two";
    let finding = Finding {
        other: Some(second.side()),
        note: Some(format!("at offset {offset} of {}", new.footprint.allocation)),
        ..Finding::new(Kind::StreamRace, "two streams use the same memory in no order", first.side(), advice)
    };
    match &first.actor {
        Actor::Kernel(name) => (name.clone(), finding),
        Actor::Call(_) => ("".into(), finding),
    }
}

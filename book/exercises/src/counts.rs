//! Judging by the emulator's profile of the launches that have run in this case.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::Result;
use deviceemu_core::profile::{Cost, Profile};

use crate::verdict::too_costly;

thread_local! {
    static LAUNCHES: RefCell<Vec<Launch>> = RefCell::default();
}

/// Begins to count, from nothing.
pub fn forget() {
    LAUNCHES.take();
}

/// Takes in a launch that has run.
pub fn add(profile: Profile) {
    LAUNCHES.with_borrow_mut(|launches| launches.push(Launch(profile)));
}

/// Those that [`Lab::launch`](crate::Lab::launch) has run in this case.
pub fn launches() -> Vec<Launch> {
    LAUNCHES.with_borrow(Vec::clone)
}

/// Fails a kernel that has found a way round what its exercise teaches: each launch of this case
/// must have so many of `count`. `otherwise` reads on from "The numbers are right, but".
pub fn at_least(fewest: usize, count: &Count, otherwise: &str) -> Result<()> {
    if (launches().iter()).any(|launch| launch.total(count) < fewest as u64) {
        return too_costly(otherwise);
    }
    Ok(())
}

/// One of the profile's fields, added up over some kinds of access.
pub struct Count<'a> {
    pub field: &'a str,
    /// An empty space or action stands for any.
    pub space: &'a str,
    pub action: &'a str,
}

const fn count<'a>(field: &'a str, space: &'a str, action: &'a str) -> Count<'a> {
    Count {
        field,
        space,
        action,
    }
}

/// These three count threads' accesses, and not warps'.
pub const CONSTANT_READS: Count = count("lanes", "constant", "");
pub const SHARED_ACCESSES: Count = count("lanes", "shared", "");
pub const TEXTURE_READS: Count = count("lanes", "texture", "");

/// Lanes whose atomic had to wait for another lane's, at the same address.
pub const COLLISIONS: Count = count("collisions", "", "");

impl From<book_verdict::Count> for Count<'static> {
    fn from(limited: book_verdict::Count) -> Self {
        let definition = limited.definition();
        count(definition.field, definition.space, definition.action)
    }
}

impl Count<'_> {
    fn of(&self, cost: &Cost) -> u64 {
        match self.field {
            "requests" => cost.requests,
            "lanes" => cost.lanes,
            "bytes" => cost.bytes,
            "sectors" => cost.sectors,
            "fewest_sectors" => cost.fewest_sectors,
            "passes" => cost.passes,
            "conflicts" => cost.conflicts,
            "collisions" => cost.collisions,
            other => panic!("a profile has no count of `{other}`"),
        }
    }
}

#[derive(Clone)]
pub struct Launch(pub Profile);

impl Launch {
    /// The count on each source line that has any.
    pub fn by_line(&self, count: &Count) -> BTreeMap<(&str, u32), u64> {
        let is = |name: &str, wanted: &str| wanted.is_empty() || name == wanted;
        let mut lines = BTreeMap::new();
        for (place, line) in &self.0.lines {
            let file = place.file.as_deref().unwrap_or("<ptx>");
            for (traffic, cost) in &line.accesses {
                let ([space, action], amount) = (traffic.names(), count.of(cost));
                if is(space, count.space) && is(action, count.action) && amount > 0 {
                    *lines.entry((file, place.number)).or_default() += amount;
                }
            }
        }
        lines
    }

    pub fn total(&self, count: &Count) -> u64 {
        self.by_line(count).values().sum()
    }
}

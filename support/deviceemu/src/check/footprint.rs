//! Exactly which bytes a copy or a launch touched, for finding races between streams.

use super::Class;
use crate::decode::Place;
use crate::memory::Allocation;
use std::ops::Range;
use std::sync::Arc;

pub struct Footprint {
    pub allocation: Arc<Allocation>,
    pub class: Class,
    pub place: Option<Place>,
    pub ranges: Ranges,
}

#[derive(Default)]
pub struct Ranges {
    ranges: Vec<Range<usize>>,
    /// How many there were when they were last sorted and joined.
    tidied: usize,
}

impl Ranges {
    #[inline]
    pub fn add(&mut self, new: Range<usize>) {
        match self.ranges.last_mut() {
            Some(last) if last.start <= new.start && new.start <= last.end => last.end = last.end.max(new.end),
            _ => self.ranges.push(new),
        }
        if self.ranges.len() > 2 * self.tidied + 1024 {
            self.tidy();
        }
    }

    pub fn tidy(&mut self) {
        self.ranges.sort_by_key(|range| range.start);
        self.ranges.dedup_by(|next, last| {
            let joined = next.start <= last.end;
            if joined {
                last.end = last.end.max(next.end);
            }
            joined
        });
        self.tidied = self.ranges.len();
    }

    /// The first byte in both. Both must be tidy.
    pub fn first_shared(&self, other: &Self) -> Option<usize> {
        self.ranges.iter().find_map(|mine| {
            let theirs = other.ranges.get(other.ranges.partition_point(|theirs| theirs.end <= mine.start))?;
            (theirs.start < mine.end).then_some(mine.start.max(theirs.start))
        })
    }
}

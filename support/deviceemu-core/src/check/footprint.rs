//! Exactly which bytes a copy or a launch touched, for finding races between streams.

use crate::access::{AccessKind, Class};
use crate::decode::Place;
use crate::memory::{Allocation, Rows};
use std::ops::Range;
use std::sync::Arc;

/// How bytes were used, as far as that decides what would race with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usage(pub(super) Class);

impl Usage {
    /// A plain write.
    pub const WRITE: Self = Self(Class::Write);

    /// Whether the two would race on the same byte, if nothing ordered them.
    pub fn conflicts_with(self, other: Self) -> bool {
        self.0.conflicts_with(other.0)
    }

    /// Whether it is a volatile read or an atomic, either of which may watch a flag.
    pub fn may_poll(self) -> bool {
        self.kind() != AccessKind::Store && !matches!(self.0, Class::Read | Class::CachedRead)
    }

    /// What was done to the bytes.
    pub fn kind(self) -> AccessKind {
        self.0.kind()
    }
}

/// The bytes of one allocation that one instruction touched, or one side of a copy.
#[derive(Debug)]
#[non_exhaustive]
pub struct Footprint {
    /// The memory that was touched.
    pub allocation: Arc<Allocation>,
    /// The instruction. A copy has none.
    pub place: Option<Place>,
    /// What it did.
    pub usage: Usage,
    /// To which bytes.
    pub ranges: Ranges,
}

impl Footprint {
    pub(super) fn new(
        allocation: Arc<Allocation>,
        class: Class,
        place: Option<Place>,
        mut ranges: Ranges,
    ) -> Self {
        ranges.tidy();
        Self {
            allocation,
            place,
            usage: Usage(class),
            ranges,
        }
    }

    /// What a copy reads.
    pub fn read(rows: &Rows) -> Self {
        Self::of_rows(rows, Class::Read)
    }

    /// What a copy or a memset writes.
    pub fn written(rows: &Rows) -> Self {
        Self::of_rows(rows, Class::Write)
    }

    fn of_rows(rows: &Rows, class: Class) -> Self {
        let mut ranges = Ranges::default();
        rows.ranges().for_each(|range| ranges.add(range));
        Self::new(rows.allocation.clone(), class, None, ranges)
    }

    /// What was done to the bytes.
    pub fn kind(&self) -> AccessKind {
        self.usage.kind()
    }

    /// The first byte on which it would race with `other`, in the same allocation, if nothing
    /// ordered the two.
    pub fn first_conflict(&self, other: &Self) -> Option<usize> {
        self.usage
            .conflicts_with(other.usage)
            .then(|| self.ranges.first_shared(&other.ranges))?
    }

    /// A launch's footprints by allocation, with one for each instruction, however its blocks were
    /// shared among cores.
    pub fn merged(mut footprints: Vec<Self>) -> Vec<Self> {
        let key = |one: &Self| {
            let line = one.place.as_ref().map(|place| place.ptx_line);
            (one.allocation.base, line, one.usage)
        };
        footprints.sort_by_key(key);
        footprints.dedup_by(|next, first| {
            let is_same = key(next) == key(first);
            if is_same {
                first.ranges.ranges.append(&mut next.ranges.ranges);
            }
            is_same
        });
        footprints.iter_mut().for_each(|one| one.ranges.tidy());
        footprints
    }
}

/// A copy of some bytes, by which to tell later whether the host has changed them.
pub struct Snapshot {
    allocation: Arc<Allocation>,
    offset: usize,
    bytes: Vec<u8>,
    /// What something other than the host has written since.
    ignored: Ranges,
    /// How many runs that has been, with repeats.
    ignored_runs: usize,
}

impl Snapshot {
    /// It is not worth keeping once it has been told to ignore more runs than this.
    const MOST_IGNORED_RUNS: usize = 64;
    /// How many bytes are compared at a time.
    const CHUNK: usize = 512;

    /// # Panics
    /// If `range` runs past the allocation's end.
    pub fn of(allocation: &Arc<Allocation>, range: Range<usize>) -> Self {
        let mut bytes = vec![0; range.len()];
        allocation.buffer.bytes.view().read(range.start, &mut bytes);
        Self {
            allocation: allocation.clone(),
            offset: range.start,
            bytes,
            ignored: Ranges::default(),
            ignored_runs: 0,
        }
    }

    /// The offsets of its bytes.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.bytes.len()
    }

    /// Leaves the `written` bytes out of its changes. Returns false if it is of no more use.
    pub fn ignore(&mut self, written: &Ranges) -> bool {
        for run in written.within(self.range()) {
            self.ignored_runs += 1;
            if run == self.range() || self.ignored_runs > Self::MOST_IGNORED_RUNS {
                return false;
            }
            self.ignored.add(run);
            self.ignored.tidy();
        }
        true
    }

    /// The bytes that differ now, as a write, if any do.
    pub fn changes(&self) -> Option<Footprint> {
        let (mut changed, Range { mut start, end }) = (Ranges::default(), self.range());
        for ignored in self.ignored.iter().chain([&(end..end)]) {
            self.compare(start..ignored.start, &mut changed);
            start = ignored.end;
        }
        (!changed.ranges.is_empty())
            .then(|| Footprint::new(self.allocation.clone(), Class::Write, None, changed))
    }

    fn compare(&self, range: Range<usize>, changed: &mut Ranges) {
        let (view, mut chunk) = (self.allocation.buffer.bytes.view(), [0; Self::CHUNK]);
        let before = &self.bytes[range.start - self.offset..range.end - self.offset];
        for (old, start) in before.chunks(Self::CHUNK).zip(range.step_by(Self::CHUNK)) {
            let new = &mut chunk[..old.len()];
            view.read(start, new);
            if old != new {
                let differing = (0..old.len()).filter(|&index| old[index] != new[index]);
                differing.for_each(|index| changed.add(start + index..start + index + 1));
            }
        }
    }
}

/// A set of offsets. In a [`Footprint`] its runs are in order, and apart.
#[derive(Debug, Default)]
pub struct Ranges {
    ranges: Vec<Range<usize>>,
    /// How many there were when they were last sorted and joined.
    tidied: usize,
}

impl Ranges {
    #[inline]
    pub(super) fn add(&mut self, new: Range<usize>) {
        match self.ranges.last_mut() {
            Some(last) if last.start <= new.start && new.start <= last.end => {
                last.end = last.end.max(new.end)
            }
            _ => self.ranges.push(new),
        }
        if self.ranges.len() > 2 * self.tidied + 1024 {
            self.tidy();
        }
    }

    fn tidy(&mut self) {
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

    /// Its runs.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Range<usize>> {
        self.ranges.iter()
    }

    /// The parts of its runs that are in `range`.
    fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + '_ {
        let first = self.ranges.partition_point(|run| run.end <= range.start);
        let runs = self.ranges[first..].iter();
        runs.take_while(move |run| run.start < range.end)
            .map(move |run| run.start.max(range.start)..run.end.min(range.end))
    }

    /// Its first offset in `range`.
    pub fn first_in(&self, range: &Range<usize>) -> Option<usize> {
        let index = self.ranges.partition_point(|run| run.end <= range.start);
        let run = self.ranges.get(index)?;
        (run.start < range.end).then_some(run.start.max(range.start))
    }

    /// The first offset in both.
    pub fn first_shared(&self, other: &Self) -> Option<usize> {
        let mut both = [self, other];
        both.sort_by_key(|one| one.ranges.len());
        both[0].iter().find_map(|run| both[1].first_in(run))
    }
}

//! What an answer in Rust had the devices do: its launches, its copies, and when it waited.

use std::collections::{BTreeMap, HashSet};
use std::thread;

use anyhow::Result;
use deviceemu::finding::Region;
use deviceemu::profile::{Event, Space, TracedAccess};
use deviceemu::{AccessKind, Recorded, RecordedLaunch, RecordedWork, Recording};

use crate::compare::Poison;
use crate::verdict::{fail, too_costly};
use crate::workload::Workload;

/// A job of this many values has work for whole warps.
const LARGE: usize = 1000;
/// The lanes that a warp must have at work in such a job, on average.
const FEWEST_LANES: u64 = 8;

/// All that ran during one call of an answer.
pub struct Evidence(Recorded);

impl Evidence {
    /// Calls `answer`. Work that it leaves in a queue has not run, and is no evidence.
    pub fn of<T>(answer: impl FnOnce() -> Result<T>) -> Result<(T, Self)> {
        let recording = Recording::traces();
        Ok((answer()?, Self(recording.take())))
    }

    /// Each launch, with its device and its stream.
    pub fn launches(&self) -> impl Iterator<Item = (&RecordedWork, &RecordedLaunch)> {
        let places = self.0.work.iter().filter(|work| work.copy.is_none());
        places.zip(&self.0.launches)
    }

    /// Each copy from the host to a device, with its bytes.
    pub fn uploads(&self) -> impl Iterator<Item = (&RecordedWork, usize)> {
        self.copies([true, false]).map(|(work, _, n)| (work, n))
    }

    /// Each copy from a device to the host, with its source and its bytes.
    pub fn downloads(&self) -> impl Iterator<Item = (&RecordedWork, &Region, usize)> {
        self.copies([false, true])
    }

    fn copies(&self, on_host: [bool; 2]) -> impl Iterator<Item = (&RecordedWork, &Region, usize)> {
        self.0.work.iter().filter_map(move |work| {
            let (from, to, bytes) = work.copy.as_ref()?;
            ([from, to].map(is_on_host) == on_host).then_some((work, from, *bytes))
        })
    }

    /// The kernels' accesses of one kind to global memory.
    pub fn accesses(&self, kind: AccessKind) -> impl Iterator<Item = &TracedAccess> {
        (self.0.launches.iter()).flat_map(move |launch| accesses(launch, kind))
    }

    /// How many values the kernels loaded or stored in a piece of the host's memory of this size.
    pub fn values_in_mapped(&self, kind: AccessKind, bytes: usize) -> usize {
        (self.accesses(kind))
            .filter(|access| is_on_host(&access.region) && access.region.bytes() == bytes)
            .map(|access| access.cost.lanes as usize)
            .sum()
    }

    /// What each thread did, as if the launches were one.
    pub fn workload(&self) -> Workload {
        let mut workload = Workload::default();
        let events = self.0.launches.iter().flat_map(|launch| &launch.events);
        events.for_each(|event| workload.add(event));
        workload
    }

    /// The values that the kernels loaded, added up by the device or the stream that `key` picks.
    pub fn loads_by(&self, key: fn(&RecordedWork) -> u64) -> BTreeMap<u64, usize> {
        let mut totals = BTreeMap::new();
        for (work, launch) in self.launches() {
            let lanes = accesses(launch, AccessKind::Load).map(|load| load.cost.lanes as usize);
            *totals.entry(key(work)).or_default() += lanes.sum::<usize>();
        }
        totals
    }

    /// Fails unless kernels loaded each of `inputs` and stored each of `results`, with their threads
    /// side by side, and something of theirs came back to the host.
    pub fn kernel_did_the_work<T: Poison>(&self, inputs: &[T], results: &[T]) -> Result<()> {
        let rule = "The kernel is to do the work, and not the CPU";
        let jobs = [
            (AccessKind::Load, inputs, "loaded", "inputs"),
            (AccessKind::Store, results, "stored", "results"),
        ];
        for (kind, wanted, verb, noun) in jobs {
            let seen = self.accesses(kind).flat_map(|access| access.values);
            let seen: HashSet<u64> = seen.flatten().collect();
            let missing = wanted.iter().filter(|value| !seen.contains(&value.bits()));
            if let missing @ 1.. = missing.count() {
                let all = wanted.len();
                let found = format!("no kernel {verb} {missing} of the {all} {noun}");
                return fail(
                    "count",
                    format!("{rule}. The numbers are right, but {found}."),
                );
            }
        }
        let writes = [AccessKind::Store, AccessKind::Atomic].map(|kind| self.accesses(kind));
        let came_back = self.downloads().next().is_some()
            || (writes.into_iter().flatten()).any(|write| is_on_host(&write.region));
        let size = inputs.len().max(results.len());
        if size > 0 && !came_back {
            let found = "what the kernel wrote was never copied back";
            return fail(
                "count",
                format!("{rule}. The numbers are right, but {found}."),
            );
        }
        if size >= LARGE {
            self.warps_are_filled()?;
            self.nothing_is_done_twice()?;
        }
        Ok(())
    }

    /// A store repeats another if it puts the same bits in the same place, in whichever launch.
    fn nothing_is_done_twice(&self) -> Result<()> {
        let (mut stores, mut different) = (0, HashSet::new());
        for store in self.accesses(AccessKind::Store) {
            let Region::Global { number, .. } = store.region else {
                continue;
            };
            for (offset, bits) in store.offsets.into_iter().zip(store.values) {
                stores += usize::from(offset.is_some());
                different.extend(offset.map(|offset| (number, offset, bits)));
            }
        }
        match stores / different.len().max(1) {
            ..2 => Ok(()),
            times => too_costly(format!(
                "the blocks or the launches repeat each other's work.\nEach result was stored \
                 {times} times. Launch just enough threads to give each value to one of them."
            )),
        }
    }

    fn warps_are_filled(&self) -> Result<()> {
        let loads = || self.accesses(AccessKind::Load);
        let lanes: u64 = loads().map(|load| load.cost.lanes).sum();
        match lanes / loads().count().max(1) as u64 {
            FEWEST_LANES.. => Ok(()),
            lanes => too_costly(format!(
                "the threads are not working side by side.\nOn average, only {lanes} of a warp's \
                 32 threads had work. Launch a thread for each value, in blocks of 32 or more."
            )),
        }
    }

    /// Whether any kernel was free to run at the same time as another launch or a copy.
    pub fn anything_overlaps(&self) -> bool {
        let overlaps = |launch| self.0.work.iter().any(|work| work.may_overlap(launch));
        self.launches().any(|(launch, _)| overlaps(launch))
    }

    /// Fails if the host waited for work that `matters`, and only then queued another launch.
    pub fn queued_before_waiting(&self, matters: fn(&RecordedWork) -> bool) -> Result<()> {
        // With a thread for each device, one thread's wait holds up no other's work.
        let has_threads = (self.0.work.iter()).any(|work| work.waiter != thread::current().id());
        let last = self.launches().map(|(work, _)| work.number).max();
        let is_early = |work: &RecordedWork| matters(work) && Some(work.ran_before) <= last;
        if has_threads || !self.0.work.iter().any(is_early) {
            return Ok(());
        }
        fail(
            "waited",
            "The numbers are right, but the host waited before it had queued all of the work. \
             What it queues after a wait cannot overlap with what it waited for.",
        )
    }
}

fn accesses(launch: &RecordedLaunch, kind: AccessKind) -> impl Iterator<Item = &TracedAccess> {
    let all = launch.events.iter().filter_map(|event| match event {
        Event::Access(access) => Some(&**access),
        _ => None,
    });
    all.filter(move |access| access.traffic.space == Space::Global && access.traffic.kind == kind)
}

fn is_on_host(region: &Region) -> bool {
    matches!(region, Region::Global { origin, .. } if origin.is_on_host())
}

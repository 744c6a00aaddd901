//! What each thread of a launch did, added up from the events of its trace.

use std::collections::HashMap;

use deviceemu_core::finding::Region;
use deviceemu_core::profile::{Event, Space, TracedAccess};
use deviceemu_core::AccessKind;

/// A thread's block, and its number in that block.
pub type Thread = (u64, u32);

/// The work of one launch. Memory is counted in values of four bytes, so a `float4` is four.
#[derive(Default)]
pub struct Workload {
    /// The values that each thread of each warp loaded, stored or updated.
    warps: HashMap<(u64, u32), [Moved; 32]>,
    /// Each place in global memory that was used, by its allocation and its offset.
    places: HashMap<(u64, u64), Place>,
    /// How many different values were used in each allocation.
    arrays: HashMap<u64, u64>,
    /// How many times each block waited at a barrier.
    barriers: HashMap<u64, u64>,
    /// The threads that ran.
    pub threads: u64,
    /// Their instructions.
    pub instructions: u64,
    /// The values that they loaded, stored or updated, in any memory.
    pub accesses: u64,
    /// The different values of global memory that were loaded.
    pub inputs: u64,
    /// The loads of those. A thread that loads one twice running counts once.
    pub reads: u64,
    /// The different values of global memory that were stored.
    pub results: u64,
    /// Stores of what another thread of the same block had already stored in that place.
    pub repeats_in_a_block: u64,
    /// Stores of what another block had already stored in that place.
    pub repeats_between_blocks: u64,
}

/// The values that one thread loaded, stored or updated.
#[derive(Clone, Copy, Default)]
pub struct Moved {
    pub global: u64,
    pub shared: u64,
}

/// Who last used a place in global memory.
#[derive(Default)]
struct Place {
    reader: Option<Thread>,
    /// With the bits that it stored.
    writer: Option<(Thread, Option<u64>)>,
}

impl Workload {
    /// Takes in the next event of the launch.
    pub fn add(&mut self, event: &Event) {
        match event {
            Event::Access(access) => self.add_access(access),
            Event::Barrier { block, .. } => *self.barriers.entry(*block).or_default() += 1,
            Event::Warp(warp) => {
                self.threads += warp.lanes.iter().filter(|&&ran| ran > 0).count() as u64;
                self.instructions += warp.lanes.iter().sum::<u64>();
            }
            _ => {}
        }
    }

    fn add_access(&mut self, access: &TracedAccess) {
        let values = access.size.div_ceil(4) as u64;
        self.accesses += values * access.cost.lanes;
        let active = || (0..32).filter_map(|lane| Some((lane, access.offsets[lane]?)));
        let warp = self.warps.entry((access.block, access.warp)).or_default();
        match (access.traffic.space, &access.region) {
            (Space::Shared, _) => active().for_each(|(lane, _)| warp[lane].shared += values),
            (Space::Global, &Region::Global { number, .. }) => {
                active().for_each(|(lane, _)| warp[lane].global += values);
                for (lane, offset) in active() {
                    self.add_use(access, lane, (number, offset), values);
                }
            }
            _ => {}
        }
    }

    /// One lane of `access` has used so many `values` at a place in global memory.
    fn add_use(&mut self, access: &TracedAccess, lane: usize, at: (u64, u64), values: u64) {
        let thread = (access.block, 32 * access.warp + lane as u32);
        let place = self.places.entry(at).or_insert_with(|| {
            *self.arrays.entry(at.0).or_default() += values;
            Place::default()
        });
        let bits = access.values[lane];
        match access.traffic.kind {
            AccessKind::Load => {
                let before = place.reader.replace(thread);
                self.inputs += values * u64::from(before.is_none());
                self.reads += values * u64::from(before != Some(thread));
            }
            AccessKind::Store => match place.writer.replace((thread, bits)) {
                None => self.results += values,
                Some((other, old)) if other == thread || old != bits => {}
                Some(((block, _), _)) if block == thread.0 => self.repeats_in_a_block += values,
                Some(_) => self.repeats_between_blocks += values,
            },
            AccessKind::Atomic => {}
        }
    }

    /// What each thread moved. Those of a warp that used no memory are left out.
    pub fn by_thread(&self) -> impl Iterator<Item = (Thread, Moved)> + '_ {
        (self.warps.iter()).flat_map(|(&(block, warp), lanes)| {
            (32 * warp..)
                .zip(lanes)
                .map(move |(thread, &moved)| ((block, thread), moved))
        })
    }

    /// The most times that one block waited at a barrier.
    pub fn most_barriers(&self) -> u64 {
        self.barriers.values().copied().max().unwrap_or(0)
    }

    /// The threads that there is work for: no more than the longest array has values.
    pub fn useful_threads(&self) -> u64 {
        let longest = self.arrays.values().copied().max();
        self.threads.min(longest.unwrap_or(0)).max(1)
    }
}

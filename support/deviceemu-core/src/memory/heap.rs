//! The memory that kernels allocate for themselves.
//!
//! Each `malloc` makes an allocation like any other, with an address far from the rest. Workers keep
//! references to those, so one that is freed stays where it is until the launch is over. Once they
//! hold too much of the host's memory, the oldest of the right size is handed out again.

use super::allocation::{Allocation, Origin, OutOfMemory, Owner};
use super::buffer::{Buffer, POISON};
use super::space::{slot_base, slot_of, FIRST_HEAP_SLOT};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// It has room for 2 to this power of allocations, less one.
const CHUNKS: usize = 25;
/// How much freed memory is kept from being used again, and what the host spends on each piece.
const QUARANTINE: usize = 64 << 20;
const OVERHEAD: usize = 1 << 10;
/// After so many allocations, addresses start again at the next moment when none is in use.
const MANY: usize = 1 << 20;

type Entry = OnceLock<Arc<Allocation>>;

/// Every context's heap.
#[derive(Default)]
pub struct Heap {
    /// Each is twice as long as the one before, so that no entry ever moves.
    chunks: [OnceLock<Box<[Entry]>>; CHUNKS],
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By index, what each allocation takes of its context's limit; `None` once it is freed.
    charges: Vec<Option<u64>>,
    live: usize,
    /// By context, the sum of those.
    used: HashMap<u64, u64>,
    /// By context and size, the freed ones that still have their bytes.
    freed: HashMap<(u64, usize), VecDeque<usize>>,
    freed_bytes: usize,
}

/// An allocation's chunk, and its place in that.
fn position(index: usize) -> (usize, usize) {
    let chunk = (index + 1).ilog2() as usize;
    (chunk, index + 1 - (1 << chunk))
}

fn index_of(address: u64) -> Option<usize> {
    let index = slot_of(address).checked_sub(FIRST_HEAP_SLOT)?;
    (address >> 63 == 0).then_some(index as usize)
}

impl Heap {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn entry(&self, index: usize) -> Option<&Entry> {
        let (chunk, place) = position(index);
        let empty = || (0..1 << chunk).map(|_| Entry::new()).collect();
        Some(&self.chunks.get(chunk)?.get_or_init(empty)[place])
    }

    /// Unwritten memory, or `None` if `owner` would then have more than its `limit`. With no limit
    /// it is the device runtime's own, and does not count.
    pub fn allocate(
        &self,
        bytes: u64,
        owner: Owner,
        limit: Option<u64>,
    ) -> Result<Option<&Arc<Allocation>>, OutOfMemory> {
        let state = &mut *self.state();
        // A card keeps a header before each, and wastes more besides.
        let charge = limit.map_or(0, |_| bytes.saturating_add(31) & !15);
        if let Some(limit) = limit {
            if charge > limit.saturating_sub(*state.used.entry(owner.context).or_default()) {
                return Ok(None);
            }
        }
        let bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
        let spare = (state.freed.get_mut(&(owner.context, bytes)))
            .filter(|_| state.freed_bytes > QUARANTINE)
            .and_then(VecDeque::pop_front);
        let index = spare.unwrap_or(state.charges.len());
        let entry = self.entry(index).ok_or(OutOfMemory { bytes })?;
        if let Some(Allocation { buffer, .. }) = entry.get().map(Arc::as_ref) {
            state.freed_bytes -= bytes + OVERHEAD;
            buffer.bytes.view().fill(0, bytes, POISON);
            buffer.written.clear();
        } else {
            let buffer = Buffer::fresh(bytes).ok_or(OutOfMemory { bytes })?;
            let (base, number) = (slot_base(FIRST_HEAP_SLOT + index as u64), index as u64 + 1);
            entry.get_or_init(|| {
                Arc::new(Allocation {
                    base,
                    origin: Origin::Heap,
                    owner,
                    number,
                    buffer,
                })
            });
            state.charges.push(None);
        }
        (state.charges[index], state.live) = (Some(charge), state.live + 1);
        state
            .used
            .entry(owner.context)
            .and_modify(|used| *used += charge);
        Ok(entry.get())
    }

    /// The allocation that `address` is in or near: `Some(None)` if that has been freed.
    pub fn near(&self, address: u64) -> Option<Option<&Arc<Allocation>>> {
        let index = index_of(address)?;
        let charge = *self.state().charges.get(index)?;
        Some(charge.and_then(|_| self.entry(index)?.get()))
    }

    /// Freeing it again does nothing.
    pub fn free(&self, allocation: &Allocation) {
        let (state, context) = (&mut *self.state(), allocation.owner.context);
        let index = allocation.number as usize - 1;
        if let Some(charge) = state.charges[index].take() {
            state.used.entry(context).and_modify(|used| *used -= charge);
            state
                .freed
                .entry((context, allocation.len()))
                .or_default()
                .push_back(index);
            state.freed_bytes += allocation.len() + OVERHEAD;
            state.live -= 1;
        }
    }

    pub fn is_used_by(&self, context: u64) -> bool {
        self.state().used.contains_key(&context)
    }

    /// Frees all that a context has.
    pub fn close(&mut self, context: u64) {
        let entries = self.chunks.iter().filter_map(OnceLock::get).flatten();
        for allocation in entries.filter_map(OnceLock::get) {
            if allocation.owner.context == context {
                self.free(allocation);
            }
        }
        self.state().used.remove(&context);
        self.reclaim();
    }

    /// Gives freed memory back to the host.
    pub fn reclaim(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (chunk, place) in state
            .freed
            .drain()
            .flat_map(|(_, indices)| indices)
            .map(position)
        {
            self.chunks[chunk]
                .get_mut()
                .map(|entries| entries[place].take());
        }
        state.freed_bytes = 0;
        if state.live == 0 && state.charges.len() > MANY {
            state.charges.clear();
        }
    }
}

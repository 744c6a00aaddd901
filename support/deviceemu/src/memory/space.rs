//! The process's one address space, shared by every device.

use super::{Buffer, Bytes};
use std::collections::BTreeMap;
use std::sync::Arc;

const FIRST_SLOT: u64 = 1 << 15;
const LAST_SLOT: u64 = 1 << 26;
/// Each device allocation starts in the middle of a slot of this many bits.
const SLOT_BITS: u32 = 37;

/// How an allocation came to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Device,
    Pinned {
        flags: u32,
    },
    Registered,
    Managed,
    /// A module's `__device__`, `__constant__` or `__managed__` variable.
    Variable {
        name: String,
        constant: bool,
        managed: bool,
    },
    /// Outside the address space: a copy's host memory, or a launch's parameters.
    Pageable,
}

impl Origin {
    /// Whether the host can use its address too.
    pub fn is_on_host(&self) -> bool {
        !matches!(self, Self::Device | Self::Variable { managed: false, .. })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owner {
    pub context: u64,
    pub device: usize,
}

#[derive(Debug)]
pub struct Allocation {
    pub base: u64,
    pub buffer: Buffer,
    pub origin: Origin,
    pub owner: Owner,
    /// Its place among the program's allocations, from 1. Variables are not counted.
    pub number: u64,
}

impl Allocation {
    pub fn pageable(bytes: Bytes) -> Arc<Self> {
        Self::outside(bytes.address(), bytes)
    }

    /// A kernel's parameter block.
    pub fn parameters(bytes: Bytes) -> Arc<Self> {
        Self::outside(super::PARAMETER_WINDOW, bytes)
    }

    fn outside(base: u64, bytes: Bytes) -> Arc<Self> {
        Arc::new(Self {
            base,
            buffer: Buffer::complete(bytes),
            origin: Origin::Pageable,
            owner: Owner::default(),
            number: 0,
        })
    }

    pub fn len(&self) -> usize {
        self.buffer.bytes.len()
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.base) < self.len() as u64
    }
}

impl std::fmt::Display for Allocation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let number = self.number;
        match &self.origin {
            Origin::Device => write!(f, "allocation {number}"),
            Origin::Pinned { .. } | Origin::Registered => write!(f, "pinned allocation {number}"),
            Origin::Managed => write!(f, "managed allocation {number}"),
            Origin::Variable { name, .. } => write!(f, "the variable `{name}`"),
            Origin::Pageable => write!(f, "host memory"),
        }?;
        write!(f, " ({} bytes)", self.len())
    }
}

/// What an address outside every allocation was probably meant to be.
pub enum Stray<'a> {
    Near(&'a Allocation),
    Freed,
    Null,
    Host,
    Wild,
}

#[derive(Default)]
pub struct AddressSpace {
    live: BTreeMap<u64, Arc<Allocation>>,
    slots_used: u64,
    allocations_made: u64,
}

fn slot_base(slot: u64) -> u64 {
    (slot << SLOT_BITS) + (1 << (SLOT_BITS - 1))
}

impl AddressSpace {
    /// The most that one device allocation holds.
    pub const LARGEST: u64 = 1 << (SLOT_BITS - 1);

    pub fn insert(&mut self, buffer: Buffer, origin: Origin, owner: Owner) -> Arc<Allocation> {
        let base = if origin.is_on_host() { buffer.bytes.address() } else { self.free_slot() };
        // The top bit is how `isspacep` knows constant memory.
        let base = base | u64::from(matches!(origin, Origin::Variable { constant: true, .. })) << 63;
        self.allocations_made += u64::from(!matches!(origin, Origin::Variable { .. }));
        let allocation = Arc::new(Allocation { base, buffer, origin, owner, number: self.allocations_made });
        self.live.insert(base, allocation.clone());
        allocation
    }

    fn free_slot(&mut self) -> u64 {
        loop {
            let base = slot_base(FIRST_SLOT + self.slots_used % (LAST_SLOT - FIRST_SLOT));
            self.slots_used += 1;
            if !self.live.contains_key(&base) {
                return base;
            }
        }
    }

    pub fn remove(&mut self, base: u64) -> Option<Arc<Allocation>> {
        self.live.remove(&base)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Allocation>> {
        self.live.values()
    }

    pub fn find(&self, address: u64) -> Option<&Arc<Allocation>> {
        self.live.range(..=address).next_back().map(|(_, found)| found).filter(|found| found.contains(address))
    }

    /// The allocation that `address` is in, or has strayed from.
    pub fn nearest(&self, address: u64) -> Stray<'_> {
        let slot = address >> SLOT_BITS;
        if slot >= FIRST_SLOT {
            return match self.live.get(&slot_base(slot)) {
                Some(allocation) => Stray::Near(allocation),
                None if slot - FIRST_SLOT < self.slots_used => Stray::Freed,
                None => Stray::Wild,
            };
        }
        let guard = Bytes::GUARD as u64;
        let guarded =
            self.live.range(..=address + guard).next_back().map(|(_, found)| found).filter(|found| {
                found.origin != Origin::Registered && address < found.base + found.len() as u64 + guard
            });
        match self.find(address).or(guarded) {
            Some(allocation) => Stray::Near(allocation),
            None if address < 1 << 22 => Stray::Null,
            None if address >> 48 == 0 => Stray::Host,
            None => Stray::Wild,
        }
    }
}

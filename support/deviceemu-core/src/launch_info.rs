//! What stays the same for the whole of a launch.

use crate::access::{Extent, Target};
use crate::decode::{Function, Needs, Program, Site, DYNAMIC_SHARED};
use crate::finding::{Location, Region, ThreadAt};
use crate::memory::{Allocation, Memory, Origin, Owner, Stray};
use crate::shape::Shape;
use std::sync::Arc;

pub struct LaunchInfo<'a> {
    pub program: &'a Program,
    /// The kernel's index among the program's functions.
    pub kernel: usize,
    pub needs: &'a Needs,
    pub shape: Shape,
    pub parameters: &'a Arc<Allocation>,
    /// Only a cooperative launch has one.
    pub workspace: Option<&'a Arc<Allocation>>,
    pub memory: &'a Memory,
    /// The devices whose memory the kernel may use.
    pub devices: &'a [usize],
    /// The bytes of each thread's stack.
    pub stack_limit: u64,
    /// As in `Options`, and false if the checks are off.
    pub finds_nans: bool,
    /// The devices whose pools it may use.
    pub pools: &'a [usize],
    /// As in `Options`.
    pub owner: Owner,
    pub heap_bytes: u64,
    pub pending_launches: u64,
    pub lineage: Lineage,
    /// Why the kernel at an index cannot be launched in a shape, if it cannot.
    pub misfit: &'a (dyn Fn(usize, Shape) -> Option<String> + Sync),
}

/// Where a launch stands among those that descend from one of the host's. That one has the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lineage {
    /// Its place in the order in which they run.
    pub number: u64,
    /// How many of them cannot finish until it has, itself included.
    pub depth: u64,
}

impl<'a> LaunchInfo<'a> {
    pub fn function(&self) -> &'a Function {
        &self.program.functions[self.kernel]
    }

    /// The bits of up to eight bytes of the kernel's parameters, at any alignment.
    pub fn parameter(&self, offset: u32, bytes: u32) -> u64 {
        let memory = self.parameters.buffer.bytes.view();
        let byte = |index: u32| memory.load((offset + index) as usize, 1);
        (0..bytes).rfold(0, |value, index| value << 8 | byte(index))
    }

    pub fn may_use(&self, allocation: &Allocation) -> bool {
        let devices = match allocation.origin {
            Origin::Pool => self.pools,
            _ => self.devices,
        };
        allocation.origin.is_on_host() || devices.contains(&allocation.owner.device)
    }

    /// The bytes of each shared variable that the kernel uses, by compartment.
    pub fn shared_sizes(&self) -> impl Iterator<Item = Option<usize>> + '_ {
        let compartments = self.needs.shared.last().map_or(0, |last| last + 1);
        (0..compartments).map(|index| match index {
            _ if !self.needs.shared.contains(&index) => None,
            DYNAMIC_SHARED => Some(self.shape.dynamic_shared as usize),
            _ => Some(self.program.shared[index].bytes as usize),
        })
    }

    /// The 8-byte words of the parameters that point into `allocation`.
    pub fn words_pointing_to<'s>(
        &'s self,
        allocation: &'s Allocation,
    ) -> impl Iterator<Item = usize> + 's {
        (0..self.parameters.len() / 8).filter(|word| {
            let address = self.parameters.buffer.bytes.view().load(word * 8, 8);
            matches!(self.memory.nearest(address), Stray::Near(found) if found.base == allocation.base)
        })
    }

    pub fn thread_at(&self, site: Site, block: u64, thread: u32) -> ThreadAt {
        ThreadAt::new(self.program.sites.place(site), self.shape, block, thread)
    }

    /// Names an allocation, and the first argument that points into it.
    pub fn global_region(&self, allocation: &Allocation) -> Region {
        let parameters = &self.function().parameters;
        let argument = (self.words_pointing_to(allocation).next()).and_then(|word| {
            parameters
                .iter()
                .rposition(|span| span.offset as usize <= word * 8)
        });
        Region::of(allocation, argument.map(|index| index + 1))
    }

    pub fn region(&self, extent: Extent) -> Region {
        let bytes = extent.len as usize;
        match extent.target {
            Target::Global { allocation, .. } => self.global_region(allocation),
            Target::Shared(DYNAMIC_SHARED) => Region::DynamicShared { bytes },
            Target::Shared(index) => Region::Shared {
                name: self.program.shared[index].name.clone(),
                bytes,
            },
            Target::Local { .. } => Region::Local { bytes },
        }
    }

    pub fn location(&self, extent: Extent, offset: i64) -> Location {
        Location {
            region: self.region(extent),
            offset,
        }
    }
}

//! Instructions that hand work to a multiprocessor's tensor cores or its copy engine, and those
//! that wait for it.

use super::Site;
use crate::arith::Product;
use crate::lanes::LANES;
use crate::ptx::Space;
use crate::registers::Slot;

pub struct Offload {
    pub site: Site,
    pub task: Task,
    pub addresses: Vec<Pointer>,
    /// The numbers that say what to do, as its task lists them.
    pub values: Vec<Slot>,
    /// The registers that it only moves or multiplies.
    pub data: Vec<Slot>,
    pub results: Vec<Slot>,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub space: Space,
    pub base: Slot,
    pub offset: i64,
}

/// Work that goes on after the instruction which starts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AsyncWork {
    /// `cp.async`, from global memory to shared.
    Copy,
    /// A bulk copy or a tensor copy into shared memory.
    BulkLoad,
    /// One out of shared memory.
    BulkStore,
    /// `wgmma`.
    Product,
}

impl AsyncWork {
    /// Whether it writes shared memory. If not, it reads that.
    pub fn writes(self) -> bool {
        matches!(self, Self::Copy | Self::BulkLoad)
    }
}

pub enum Task {
    /// Checks the address of a `wmma` tile. The value is the bytes from one row to the next.
    CheckTile,
    /// Each eight lanes have the addresses of a matrix's rows. A result has, for one matrix, the
    /// address of each lane's word.
    Rows,
    /// Of a matrix of 8 by 8 halves.
    Transpose,
    Multiply(Box<Multiply>),
    /// `cp.async` of so many bytes. The addresses of every copy are in shared memory, in global
    /// memory, and of any mbarrier. The value is how many of the bytes are read.
    Copy(usize),
    /// The value is its bytes.
    BulkCopy(AsyncWork),
    /// Its global address is its map's. The values are the coordinates of its box.
    TensorCopy(AsyncWork),
    Commit(AsyncWork),
    /// For all but so many of the newest groups.
    Wait(AsyncWork, usize),
    ProxyFence,
    /// It `orders` accesses, unless it is relaxed.
    MBarrier {
        action: MBarrierAction,
        orders: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MBarrierAction {
    /// The value is how many arrivals each phase has.
    Init,
    Invalidate,
    /// The values are the bytes to expect, and the arrivals. If it `drops`, later phases lack those.
    /// Its result has the phase in the low half, and the arrivals that were pending in the high.
    Arrive {
        drops: bool,
    },
    /// The value is the bytes to expect, or if it is negative those that have come.
    Expect,
    /// The phase waits for the thread's `cp.async`s. The value is the arrivals that they count as.
    AwaitCopies,
    /// Whether the phase with the value's parity is over.
    Test,
}

/// `mma`, `wmma.mma`, or one warp's quarter of a `wgmma`.
pub struct Multiply {
    pub product: Product,
    pub factors: [Factor; 2],
    pub addend: Fragment,
    pub result: Fragment,
    /// For a `wgmma`: whether to add C at all, and whether to negate A.
    pub scales: Option<(Slot, bool)>,
}

pub enum Factor {
    Registers(Fragment),
    /// Unless it `is_transposed`, elements that are neighbours along k are so in memory.
    Shared {
        descriptor: Slot,
        is_transposed: bool,
    },
}

/// A matrix that is spread over a warp's registers.
pub struct Fragment {
    pub slots: Vec<Slot>,
    /// For each element of each register, where each lane's is in the matrix, row after row.
    pub places: Vec<[u16; LANES]>,
}

impl Fragment {
    /// Each element's register, its lowest bit and its width there, and its places.
    pub fn elements(&self) -> impl Iterator<Item = (Slot, u32, u32, &[u16; LANES])> {
        let halves = self.places.len() / self.slots.len() - 1;
        (self.places.iter().enumerate()).map(move |(index, places)| {
            let shift = 16 * (index & halves) as u32;
            (self.slots[index >> halves], shift, 32 >> halves, places)
        })
    }
}

impl Offload {
    /// Whether all 32 lanes must carry it out together.
    pub fn is_warp_wide(&self) -> bool {
        use Task::*;
        matches!(self.task, CheckTile | Rows | Transpose | Multiply(_))
    }

    /// The registers that decide what it does.
    pub fn deciders(&self) -> impl Iterator<Item = Slot> + '_ {
        let bases = self.addresses.iter().map(|address| address.base);
        bases.chain(self.values.iter().copied())
    }
}

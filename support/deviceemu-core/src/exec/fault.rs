//! The mistakes that `exec` finds for itself, because it cannot carry them out.

use super::step::Step;
use super::warp::Path;
use super::worker::Stop;
use crate::access::{Extent, Request};
use crate::decode::Site;
use crate::finding::{Access, AddressFault, Kind, Location, Mistake, ThreadAt};
use crate::lanes::{first_lane, Mask};
use crate::launch_info::LaunchInfo;
use crate::memory::{in_window, Allocation, Stray, LOCAL_WINDOW, SHARED_WINDOW};

impl Step<'_, '_> {
    pub fn thread_at(&self, site: Site, lane: usize) -> ThreadAt {
        self.launch
            .thread_at(site, self.block.index, self.warp.thread(lane))
    }

    /// Reports a mistake of the lanes in `mask` that ends the launch.
    pub fn stop_at(
        &mut self,
        site: Site,
        mask: Mask,
        describe: impl FnOnce(ThreadAt) -> Mistake,
    ) -> Stop {
        let mistake = describe(self.thread_at(site, first_lane(mask)));
        self.worker.findings.add(
            mistake.kind(),
            [site; 2],
            self.block.index,
            mask.count_ones(),
            || mistake,
        );
        Stop
    }

    pub fn report_endless(&mut self) -> Stop {
        let (path, budget) = (
            self.warp
                .ready
                .iter()
                .min_by_key(|path| path.block)
                .copied(),
            self.worker.patience.budget,
        );
        self.report_hang(path, |at| Mistake::Endless { at, budget })
    }

    pub fn report_deadlock(&mut self) -> Stop {
        self.report_hang(self.warp.waiting.first().map(|waiter| waiter.path), |at| {
            Mistake::Deadlock { at }
        })
    }

    fn report_hang(
        &mut self,
        path: Option<Path>,
        describe: impl FnOnce(ThreadAt) -> Mistake,
    ) -> Stop {
        let (site, lane) =
            path.map_or((0, 0), |path| (self.code(path).site, first_lane(path.mask)));
        self.stop_at(site, 1 << lane, describe)
    }

    /// A million threads may make this mistake, so only the first is put into words or explained.
    #[cold]
    pub fn report_bad_address(&mut self, request: Request, lane: usize, address: u64) {
        self.worker.note_fault();
        let extent = self.extent(request.site, address);
        let Flaw {
            kind,
            offset,
            describe,
        } = flaw(self.launch, request, address, extent);
        let (sites, block) = ([request.site; 2], self.block.index);
        let first = match self.worker.findings.example(kind, sites) {
            Some(example) => {
                if let Some(((region, reach), (bytes, offset))) = example.overrun().zip(offset) {
                    if region.bytes() == bytes {
                        *reach = offset.min(*reach.start())..=offset.max(*reach.end());
                    }
                }
                None
            }
            None => Some(self.bad_address(request, lane, describe())),
        };
        let first = || first.expect("a mistake with no example has just been described");
        self.worker.findings.add(kind, sites, block, 1, first);
    }

    fn bad_address(&self, request: Request, lane: usize, fault: AddressFault) -> Mistake {
        let offset = match &fault {
            AddressFault::OutOfBounds(location) => location.offset,
            _ => 0,
        };
        Mistake::BadAddress {
            access: Access {
                at: self.thread_at(request.site, lane),
                kind: request.class.kind(),
            },
            size: request.size,
            clue: (self.heap_clue(&fault))
                .or_else(|| self.explain(request.site, lane, request.size, &fault)),
            fault,
            reach: offset..=offset,
        }
    }
}

/// What is wrong with an address.
struct Flaw<'a> {
    kind: Kind,
    /// The size of the memory that it was meant for, and its offset from that.
    offset: Option<(usize, i64)>,
    describe: Box<dyn FnOnce() -> AddressFault + 'a>,
}

/// `extent` is the memory that `address` is in, or the shared or local memory that it is near.
fn flaw<'a>(
    launch: &'a LaunchInfo,
    request: Request,
    address: u64,
    extent: Option<Extent<'a>>,
) -> Flaw<'a> {
    let on_chip = in_window(address, SHARED_WINDOW) || in_window(address, LOCAL_WINDOW);
    let in_extent = |kind, fault: fn(Location) -> AddressFault, extent: Extent<'a>| {
        let offset = address.wrapping_sub(extent.base);
        // Shared and local addresses have 32 bits, so an index that wrapped shows as negative.
        let offset = match on_chip {
            true => (offset as i32).into(),
            false => offset as i64,
        };
        Flaw {
            kind,
            offset: Some((extent.len as usize, offset)),
            describe: Box::new(move || fault(launch.location(extent, offset))),
        }
    };
    let near = |kind, fault: fn(Location) -> AddressFault, allocation: &'a Allocation| {
        let offset = address.wrapping_sub(allocation.base) as i64;
        let region = move || launch.global_region(allocation);
        Flaw {
            kind,
            offset: Some((allocation.len(), offset)),
            describe: Box::new(move || {
                fault(Location {
                    region: region(),
                    offset,
                })
            }),
        }
    };
    let nowhere = |kind, fault: AddressFault| Flaw {
        kind,
        offset: None,
        describe: Box::new(|| fault),
    };
    let is_misaligned = |extent: Extent| {
        address.wrapping_sub(extent.base) < extent.len
            && !address.is_multiple_of(request.size as u64)
    };
    match (extent, launch.memory.nearest(address)) {
        (Some(extent), _) if request.class.writes() && extent.target.is_read_only() => {
            in_extent(Kind::BadPointer, AddressFault::ReadOnly, extent)
        }
        (Some(extent), _) if is_misaligned(extent) => {
            in_extent(Kind::Misaligned, AddressFault::Misaligned, extent)
        }
        (Some(extent), _) => in_extent(Kind::OutOfBounds, AddressFault::OutOfBounds, extent),
        _ if on_chip => nowhere(Kind::OutOfBounds, AddressFault::FarOutOfBounds),
        (_, Stray::Near(allocation)) if launch.may_use(allocation) => {
            near(Kind::OutOfBounds, AddressFault::OutOfBounds, allocation)
        }
        (_, Stray::Near(allocation)) => {
            near(Kind::BadPointer, AddressFault::OtherDevice, allocation)
        }
        (_, Stray::Freed) => nowhere(Kind::BadPointer, AddressFault::Freed(address)),
        (_, Stray::Null) => nowhere(Kind::BadPointer, AddressFault::Null(address)),
        (_, Stray::Host) => nowhere(Kind::BadPointer, AddressFault::Host(address)),
        (_, Stray::Wild) => nowhere(Kind::BadPointer, AddressFault::Wild(address)),
    }
}

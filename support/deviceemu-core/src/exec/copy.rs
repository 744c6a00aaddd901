//! Asynchronous copies between global and shared memory. Each is carried out as it starts, in
//! pieces of up to 16 bytes, and the checks see to it that nothing relies on that.

use super::step::Step;
use super::worker::Stop;
use crate::access::{Class, Request};
use crate::arith::{to_tf32, Rounding};
use crate::check::{Flight, Ticket};
use crate::decode::{AsyncWork, Offload, Site, Task};
use crate::finding::OperandFault;
use crate::lanes::{lanes, Mask, LANES};
use crate::limits::SHARED_BYTES;
use crate::memory::{swizzled, TensorMap};

/// The bytes of a piece of a bulk copy.
const PIECE: usize = 16;
/// What each two bytes hold where a tensor copy fills with NaNs.
const NAN_FILL: [u8; 2] = 0x7FF7u16.to_le_bytes();

/// Two generic addresses. Only the first `inside` bytes are in global memory.
#[derive(Clone, Copy, Default)]
pub struct Piece {
    pub shared: u64,
    pub global: u64,
    pub inside: usize,
}

/// What the pieces of one thread's copy have in common.
struct Copy {
    site: Site,
    lane: usize,
    work: AsyncWork,
    size: usize,
    flight: Option<Flight>,
    map: Option<TensorMap>,
}

impl Step<'_, '_> {
    /// Tells the checks, if they are on, that a lane starts work. It may end with an mbarrier's `phase`.
    pub fn flight(
        &mut self,
        site: Site,
        work: AsyncWork,
        lane: usize,
        phase: Option<Ticket>,
    ) -> Option<Flight> {
        let thread = self.warp.thread(lane);
        self.worker.checker.as_ref()?;
        let ticket = phase.unwrap_or_else(|| self.block.checks.start_work(work, thread));
        Some(Flight {
            site,
            thread,
            ticket,
        })
    }

    pub fn small_copy(&mut self, offload: &Offload, size: usize, mask: Mask) -> Result<(), Stop> {
        let [shared, global] = [0, 1].map(|index| self.address_of(offload, index, mask));
        let (site, work, mut pieces) = (offload.site, AsyncWork::Copy, [Piece::default(); LANES]);
        for lane in lanes(mask) {
            let inside = self.value_of(offload, 0, lane);
            self.require_range((site, lane), "the bytes to read", inside, [0, size as i64])?;
            pieces[lane] = Piece {
                shared: shared[lane],
                global: global[lane],
                inside: inside as usize,
            };
            let flight = self.flight(site, work, lane, None);
            self.move_piece(
                &Copy {
                    site,
                    lane,
                    work,
                    size,
                    flight,
                    map: None,
                },
                pieces[lane],
            )?;
        }
        self.count_pieces((site, work), size, &pieces, mask);
        Ok(())
    }

    /// One lane's bulk copy or tensor copy.
    pub fn bulk_copy(
        &mut self,
        offload: &Offload,
        work: AsyncWork,
        lane: usize,
    ) -> Result<(), Stop> {
        let [shared, global] = [0, 1].map(|index| self.address_of(offload, index, 1 << lane)[lane]);
        let (site, mut map) = (offload.site, None);
        let pieces = if let Task::TensorCopy(_) = offload.task {
            let map = map.insert(self.tensor_map(site, lane, global)?);
            self.pieces_of_box(offload, (work, lane), map, shared)?
        } else {
            let (bytes, what) = (self.value_of(offload, 0, lane), "the bytes to copy");
            self.require_multiple((site, lane), what, bytes, PIECE as u64)?;
            self.require_range((site, lane), what, bytes, [0, SHARED_BYTES as i64])?;
            let piece = |offset| Piece {
                shared: shared + offset,
                global: global.wrapping_add(offset),
                inside: PIECE,
            };
            (0..bytes as u64).step_by(PIECE).map(piece).collect()
        };
        let barrier = match work {
            AsyncWork::BulkLoad => {
                let address = self.address_of(offload, 2, 1 << lane)[lane];
                Some(self.find_mbarrier(site, lane, address)?)
            }
            _ => None,
        };
        let phase = barrier.map(|index| self.block.mbarriers.phase(index));
        let flight = self.flight(site, work, lane, phase);
        let copy = Copy {
            site,
            lane,
            work,
            size: PIECE,
            flight,
            map,
        };
        for pieces in pieces.chunks(LANES) {
            pieces
                .iter()
                .try_for_each(|&piece| self.move_piece(&copy, piece))?;
            self.count_pieces(
                (site, work),
                PIECE,
                pieces,
                Mask::MAX >> (LANES - pieces.len()),
            );
            self.worker.steps += 64;
        }
        if let Some(index) = barrier {
            self.update_mbarrier(index, 0, -((pieces.len() * PIECE) as i64));
        }
        Ok(())
    }

    fn tensor_map(&mut self, site: Site, lane: usize, address: u64) -> Result<TensorMap, Stop> {
        let request = Request {
            needed: 128,
            ..Request::new(site, 64, Class::Read)
        };
        let (extent, offset) = self.find(request, lane, address)?.ok_or(Stop)?;
        let bytes = self.bytes(extent.target).view();
        let map = TensorMap::from_words(std::array::from_fn(|index| {
            bytes.load(offset + 8 * index, 8)
        }));
        (map.filter(|_| extent.target.is_global()))
            .ok_or_else(|| self.refuse(site, 1 << lane, OperandFault::NoTensorMap))
    }

    fn pieces_of_box(
        &mut self,
        offload: &Offload,
        (work, lane): (AsyncWork, usize),
        map: &TensorMap,
        shared: u64,
    ) -> Result<Vec<Piece>, Stop> {
        let (at, rank) = ((offload.site, lane), map.rank as i64);
        self.require_range(
            at,
            "the number of coordinates",
            offload.values.len() as i64,
            [rank; 2],
        )?;
        let corner = Vec::from_iter((0..map.rank).map(|axis| self.value_of(offload, axis, lane)));
        let size = map.strides[0] as i64;
        self.require_multiple(
            at,
            "the first coordinate",
            corner[0],
            (PIECE as i64 / size) as u64,
        )?;
        self.require_multiple(
            at,
            "the last bits of the shared address",
            shared as i64 & 0x3FF,
            128,
        )?;
        if work == AsyncWork::BulkStore {
            let least = corner.iter().fold(0, |least, &it| it.min(least));
            self.require_range(at, "a coordinate of a store", least, [0, i32::MAX.into()])?;
        }
        let counts =
            Vec::from_iter((0..map.rank).map(|axis| map.box_sizes[axis].div_ceil(map.steps[axis])));
        let row_bytes = i64::from(map.box_sizes[0]) * size;
        let rows = counts[1..]
            .iter()
            .fold(1, |rows: i64, &count| rows.saturating_mul(count.into()));
        self.require_range(
            at,
            "the bytes of a box",
            rows.saturating_mul(row_bytes),
            [1, SHARED_BYTES as i64],
        )?;

        let mut pieces = Vec::new();
        for row in 0..rows as u64 {
            let (mut rest, mut start, mut is_inside) = (row, map.base, true);
            for axis in 1..map.rank {
                let index = corner[axis]
                    + (rest % u64::from(counts[axis])) as i64 * i64::from(map.steps[axis]);
                rest /= u64::from(counts[axis]);
                is_inside &= (index as u64) < map.sizes[axis];
                start = start.wrapping_add((index as u64).wrapping_mul(map.strides[axis]));
            }
            for offset in (0..row_bytes).step_by(PIECE) {
                let along = corner[0] * size + offset;
                let left = if is_inside && along >= 0 {
                    map.sizes[0] as i64 * size - along
                } else {
                    0
                };
                let address =
                    shared + row * (row_bytes as u64).max(map.swizzle.into()) + offset as u64;
                pieces.push(Piece {
                    shared: swizzled(address, address >> 7, map.swizzle),
                    global: start.wrapping_add_signed(along),
                    inside: match left.clamp(0, PIECE as i64) {
                        // A card stores the whole of a row's last piece, even what is past the row's end.
                        1.. if work == AsyncWork::BulkStore => PIECE,
                        inside => inside as usize,
                    },
                });
            }
        }
        Ok(pieces)
    }

    fn move_piece(&mut self, copy: &Copy, piece: Piece) -> Result<(), Stop> {
        let (
            &Copy {
                site, lane, size, ..
            },
            loads,
        ) = (copy, copy.work.writes());
        let request = |writes, needed| Request {
            needed,
            ..Request::new(site, size, if writes { Class::Write } else { Class::Read })
        };
        let Some(shared) = self.find(request(loads, size), lane, piece.shared)? else {
            return Ok(());
        };
        let global = match piece.inside {
            0 => None,
            inside => self.find(request(!loads, inside), lane, piece.global)?,
        };
        let (mut old, mut new) = ([0; PIECE], [0; PIECE]);
        let tile = self.bytes(shared.0.target).view();
        tile.read(shared.1, &mut old[..size]);
        if !loads {
            new = old;
        } else if copy.map.is_some_and(|map| map.fills_with_nans) {
            new = std::array::from_fn(|index| NAN_FILL[index % 2]);
        }
        let moved = &mut new[..piece.inside];
        match global.map(|(extent, offset)| (self.bytes(extent.target).view(), offset)) {
            Some((bytes, offset)) if loads => bytes.read(offset, moved),
            Some((bytes, offset)) => bytes.write(offset, moved),
            None => {}
        }
        if loads {
            if copy.map.is_some_and(|map| map.rounds_to_tf32) {
                for word in moved.as_chunks_mut().0 {
                    *word =
                        to_tf32(u32::from_le_bytes(*word), Some(Rounding::Nearest)).to_le_bytes();
                }
            }
            tile.write(shared.1, &new[..size]);
        }
        self.warp.changed_memory();
        self.block.changed_global |= !loads;
        if let (Some(checker), Some(flight)) = (&mut self.worker.checker, copy.flight) {
            checker.start_flight(&mut self.block.checks, flight, shared, size, new != old);
            if let Some(global) = global {
                let ends = if loads {
                    [global, shared]
                } else {
                    [shared, global]
                };
                checker.copied(&mut self.block.checks, flight, ends, &new[..piece.inside]);
            }
        }
        Ok(())
    }

    /// Counts the pieces in `mask` as one request to each memory, as if each were a lane's.
    fn count_pieces(
        &mut self,
        (site, work): (Site, AsyncWork),
        size: usize,
        pieces: &[Piece],
        mask: Mask,
    ) {
        let Some(profiler) = &mut self.worker.profiler else {
            return;
        };
        let (mut shared, mut global, mut inside) = ([0; LANES], [0; LANES], 0);
        for index in lanes(mask) {
            (shared[index], global[index]) = (pieces[index].shared, pieces[index].global);
            inside |= Mask::from(pieces[index].inside > 0) << index;
        }
        profiler.copy(
            site,
            work.writes(),
            size,
            [(&shared, mask), (&global, inside)],
        );
    }
}

//! The tensor cores: gathers a product's matrices from registers and shared memory, and deals out
//! its result.

use super::step::Step;
use super::worker::Stop;
use crate::access::{Class, Request};
use crate::arith::Product;
use crate::check::{BadElements, Flight};
use crate::decode::{AsyncWork, Factor, Fragment, Multiply, Offload, Site};
use crate::finding::{OperandFault, Purpose};
use crate::lanes::{lanes, mask_of, Mask, LANES};
use crate::memory::{swizzled, DESCRIBED_BYTES, SHARED_WINDOW};
use crate::registers::Slot;
use std::array::from_fn;

/// The bytes of a row of a tile. Such a row is read whole, so it must be aligned.
const ROW: usize = 16;

/// The lane, and the bit of its word, that a half of a lane's word of the transpose comes from.
fn transposed(lane: usize, half: usize) -> (usize, u32) {
    let (row, column) = (lane % 4 * 2 + half, lane / 4);
    (4 * row + column / 2, 16 * (column % 2) as u32)
}

/// Where `wgmma` finds a matrix in shared memory.
struct Descriptor {
    start: u32,
    /// The bytes between its tiles: PTX's *leading* and *stride* offsets.
    leading: usize,
    stride: usize,
    /// The line of 128 bytes at which its swizzle starts, and the bytes of that swizzle's rows.
    first_line: u64,
    width: usize,
}

impl Descriptor {
    fn new(bits: u64) -> Self {
        let field = |shift: u32| (bits >> shift & 0x3FFF) as usize * ROW;
        Self {
            start: field(0) as u32,
            leading: field(16),
            stride: field(32),
            first_line: bits >> 49 & 7,
            width: [ROW, 128, 64, 32][(bits >> 62) as usize],
        }
    }

    /// The offset, before the swizzle, of a `piece` of 16 bytes of a `row` as it lies in memory.
    fn offset(&self, row: usize, piece: usize, is_transposed: bool) -> usize {
        let (across, down) = match is_transposed && self.width == ROW {
            true => (self.stride, self.leading),
            false => (self.leading, self.stride),
        };
        let pieces = self.width / ROW;
        row / 8 * down + row % 8 * self.width + piece / pieces * across + piece % pieces * ROW
    }
}

impl Step<'_, '_> {
    /// Reports those of the lanes whose address of a row is misaligned.
    fn check_rows(&mut self, offload: &Offload, mask: Mask) -> Result<(), Stop> {
        let (addresses, request) = (
            self.address_of(offload, 0, mask),
            Request::new(offload.site, ROW, Class::Read),
        );
        lanes(mask & mask_of(|lane| !addresses[lane].is_multiple_of(ROW as u64)))
            .try_for_each(|lane| self.find(request, lane, addresses[lane]).map(drop))
    }

    pub fn check_tile(&mut self, offload: &Offload) -> Result<(), Stop> {
        let pitch = self.value_of(offload, 0, 0);
        self.require_multiple(
            (offload.site, 0),
            "the bytes from one row to the next",
            pitch,
            ROW as u64,
        )?;
        self.check_rows(offload, Mask::MAX)
    }

    pub fn find_rows(&mut self, offload: &Offload) -> Result<(), Stop> {
        let (base, givers) = (
            offload.addresses[0].base,
            Mask::MAX >> (LANES - 8 * offload.results.len()),
        );
        if self.warp.frames[self.frame].watch != 0 {
            self.use_register(offload.site, givers, base, &Purpose::Address);
        }
        self.check_rows(offload, givers)?;
        let rows = self.registers().read(base);
        for (matrix, &result) in offload.results.iter().enumerate() {
            let words =
                from_fn(|lane| rows[8 * matrix + lane / 4].wrapping_add(lane as u64 % 4 * 4));
            self.registers().write(result, Mask::MAX, &words);
        }
        Ok(())
    }

    pub fn transpose(&mut self, result: Slot, source: Slot) {
        let frame = &mut self.warp.frames[self.frame];
        let words = *frame.registers.get::<u32>(source);
        let half = |(lane, shift): (usize, u32)| words[lane] >> shift & 0xFFFF;
        let word = |lane| half(transposed(lane, 0)) | half(transposed(lane, 1)) << 16;
        frame.registers.set::<u32>(result, Mask::MAX, from_fn(word));
        frame.taints.rearrange(result, source, transposed);
    }

    pub fn multiply(&mut self, site: Site, multiply: &Multiply) -> Result<(), Stop> {
        let (product, thread) = (&multiply.product, self.warp.thread(0));
        let Product { m, n, k, .. } = *product;
        let (adds, negates) = (multiply.scales).map_or((true, false), |(adds, negates)| {
            (self.registers().predicate(adds) & 1 == 1, negates)
        });
        let mut flight = None;
        if multiply.scales.is_some() {
            if self.launch.shape.threads() < (thread + 1).next_multiple_of(128) {
                return Err(self.refuse(site, 1, OperandFault::PartOfWarpgroup));
            }
            flight = self.flight(site, AsyncWork::Product, 0, None);
        }
        let mut matrices = [m * k, k * n, m * n].map(|len| vec![0; len]);
        let mut bad: [BadElements; 3] = Default::default();
        for (index, factor) in multiply.factors.iter().enumerate() {
            bad[index] = match *factor {
                Factor::Registers(ref fragment) => self.gather(fragment, &mut matrices[index]),
                Factor::Shared {
                    descriptor,
                    is_transposed,
                } => {
                    let descriptor = Descriptor::new(self.registers().lane(descriptor, 0));
                    let source = (&descriptor, is_transposed, index == 0);
                    self.read_matrix((site, flight), product, source, &mut matrices[index])?
                }
            };
        }
        let [a, b, sums] = &mut matrices;
        if adds {
            bad[2] = self.gather(&multiply.addend, sums);
        }
        if negates {
            a.iter_mut()
                .for_each(|bits| *bits ^= 1 << (8 * product.factors.bytes() - 1));
        }
        product.multiply(a, b, sums);
        self.worker.steps += (m * n * k / 16) as u64;

        let (warp, frame) = (self.warp_at(site), &mut self.warp.frames[self.frame]);
        let mut words = [0; LANES];
        for (slot, shift, width, places) in multiply.result.elements() {
            for lane in 0..LANES {
                let low = if shift == 0 { 0 } else { words[lane] };
                words[lane] = low | sums[usize::from(places[lane])] << shift;
            }
            if shift + width == 32 {
                frame.registers.set::<u32>(slot, Mask::MAX, words);
            }
        }
        frame.taints.multiply(product, &bad, &multiply.result, warp);
        if flight.is_some() {
            (multiply.result.slots.iter()).for_each(|&slot| frame.unready.set(slot, flight));
            frame.renew_watch(self.launch, 0);
        }
        Ok(())
    }

    /// Copies a matrix out of the registers. Those of its elements that are bad come back.
    fn gather(&mut self, fragment: &Fragment, matrix: &mut [u32]) -> BadElements {
        let frame = &self.warp.frames[self.frame];
        for (slot, shift, width, places) in fragment.elements() {
            for (&place, word) in places.iter().zip(frame.registers.get::<u32>(slot)) {
                matrix[usize::from(place)] = word >> shift & u32::MAX >> (32 - width);
            }
        }
        frame.taints.bad_elements(fragment)
    }

    /// The same out of shared memory, for B or for this warp's rows of A.
    fn read_matrix(
        &mut self,
        (site, flight): (Site, Option<Flight>),
        &Product {
            m, n, k, factors, ..
        }: &Product,
        (descriptor, is_transposed, is_a): (&Descriptor, bool, bool),
        matrix: &mut [u32],
    ) -> Result<BadElements, Stop> {
        let (size, start) = (
            factors.bytes(),
            self.described_address(site, descriptor.start)?,
        );
        // A line is a row of A or a column of B. These are the steps in `matrix` between lines, and along one.
        let (first, lines, steps) = match is_a {
            true => (self.warp.index as usize % 4 * m, m, [k, 1]),
            false => (0, n, [1, n]),
        };
        let (each, request, mut bad) =
            (ROW / size, Request::new(site, ROW, Class::Read), Vec::new());
        for index in 0..lines * k / each {
            let (line, along, offset) = if is_transposed {
                let (line, along) = (index / k * each, index % k);
                (
                    line,
                    along,
                    descriptor.offset(along, (first + line) / each, true),
                )
            } else {
                let (line, piece) = (index / 2, index % 2);
                (
                    line,
                    piece * each,
                    descriptor.offset(first + line, piece, false),
                )
            };
            let address = start + offset as u64;
            let address = swizzled(
                address,
                (address >> 7) - descriptor.first_line,
                descriptor.width as u32,
            );
            let Some((extent, offset)) = self.find(request, 0, address)? else {
                continue;
            };
            let place = |element: usize| {
                line * steps[0] + along * steps[1] + element * steps[usize::from(!is_transposed)]
            };
            let bytes = self.bytes(extent.target).view();
            (0..each).for_each(|element| {
                matrix[place(element)] = bytes.load(offset + element * size, size) as u32
            });

            let (Some(checker), Some(flight)) = (&mut self.worker.checker, flight) else {
                continue;
            };
            let checks = &mut self.block.checks;
            checker.start_flight(checks, flight, (extent, offset), ROW, false);
            if !checks.is_written((extent, offset), ROW) {
                for element in 0..each {
                    let taint = checker.taint_at(
                        checks,
                        (site, flight.thread),
                        (extent, offset + element * size),
                        size,
                    );
                    bad.extend(taint.map(|taint| (place(element), taint)));
                }
            }
        }
        Ok(bad)
    }

    /// The generic address that ends in a descriptor's bits.
    fn described_address(&mut self, site: Site, low: u32) -> Result<u64, Stop> {
        let arrays = self.launch.program.shared.iter().zip(&self.block.shared);
        let mut found = arrays.filter_map(|(variable, bytes)| {
            let offset = u64::from(low).wrapping_sub(variable.address) % DESCRIBED_BYTES;
            (offset < bytes.as_ref()?.len() as u64)
                .then_some(SHARED_WINDOW + variable.address + offset)
        });
        match (found.next(), found.next()) {
            (Some(address), None) => Ok(address),
            _ => Err(self.refuse(site, 1, OperandFault::NoMatrix(low))),
        }
    }
}

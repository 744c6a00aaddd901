//! Calls of the functions that the driver supplies to kernels, and two of those: `vprintf` and
//! `__assertfail`.

use super::format::{self, Arguments};
use super::step::Step;
use super::worker::Stop;
use crate::access::{Class, Request};
use crate::decode::{Builtin, Service, Site, Span, ARGUMENTS};
use crate::finding::{Failure, Purpose};
use crate::lanes::{lanes, Mask, LANES};
use std::ops::Range;

const LONGEST_TEXT: u64 = 1 << 16;

/// One thread's call, with the first eight bytes of each argument.
pub struct Call<'b> {
    pub builtin: &'b Builtin,
    pub lane: usize,
    pub values: [u64; 6],
}

/// One thread's view of memory, and its place in a list of arguments.
struct Reader<'r, 's, 'a> {
    step: &'r mut Step<'s, 'a>,
    site: Site,
    lane: usize,
    next: u64,
    taken: u32,
    stopped: bool,
}

impl Reader<'_, '_, '_> {
    /// Zero if the address is bad, which is reported.
    fn read(&mut self, address: u64, size: usize) -> u64 {
        let (request, mut offsets) = (Request::new(self.site, size, Class::Read), [address; LANES]);
        self.stopped |= self
            .step
            .locate(request, &mut offsets, 1 << self.lane)
            .is_err();
        self.step
            .tell_checker(request, &offsets, |checker, block, access| {
                checker.check_used(block, access, Purpose::Print)
            });
        let group = self.step.worker.groups.first();
        group.map_or(0, |group| {
            self.step
                .bytes(group.extent.target)
                .view()
                .load(offsets[self.lane] as usize, size)
        })
    }

    /// What a failed `assert` prints, given the addresses of its three texts.
    fn assertion(&mut self, texts: [u64; 3], line: u64) -> Vec<u8> {
        let [condition, file, function] = texts
            .map(|address| String::from_utf8_lossy(&self.text(address, usize::MAX)).into_owned());
        let at = self.step.thread_at(self.site, self.lane);
        let ([x, y, z], [i, j, k]) = (at.block.coordinates(), at.thread.coordinates());
        let thread = format!("block: [{x},{y},{z}], thread: [{i},{j},{k}]");
        format!("{file}:{line}: {function}: {thread} Assertion `{condition}` failed.\n")
            .into_bytes()
    }
}

impl Arguments for Reader<'_, '_, '_> {
    fn next(&mut self, size: usize) -> u64 {
        let address = self.next.wrapping_add(size as u64 - 1) & !(size as u64 - 1);
        (self.next, self.taken) = (address.wrapping_add(size as u64), self.taken + 1);
        self.read(address, size)
    }

    fn text(&mut self, address: u64, most: usize) -> Vec<u8> {
        let bytes = (0..LONGEST_TEXT)
            .take(most)
            .map(|index| self.read(address.wrapping_add(index), 1) as u8);
        bytes.take_while(|&byte| byte != 0).collect()
    }
}

impl Step<'_, '_> {
    pub fn builtin(&mut self, builtin: &Builtin, mask: Mask) -> Result<(), Stop> {
        for lane in lanes(mask) {
            let mut values = [0; 6];
            for (value, &span) in values.iter_mut().zip(&builtin.arguments) {
                *value = self.argument(span, lane, 0..8);
            }
            let call = Call {
                builtin,
                lane,
                values,
            };
            let answer = match builtin.service {
                Service::Print | Service::Assert => self.print(&call)?,
                Service::Malloc => self.malloc(values[0])?,
                Service::Free => self.free(&call, values[0]).map(|()| 0)?,
                Service::Runtime(which) => self.call_runtime(which, &call)?,
            };
            if let Some(span) = builtin.result {
                let (offset, len) = (
                    self.argument_offset(self.frame, span, lane),
                    span.bytes.min(8) as usize,
                );
                let bytes = self.warp.frames[self.frame].memory[ARGUMENTS].view();
                bytes.write(offset, &answer.to_le_bytes()[..len]);
                (self.block.checks).answer(self.warp.index, self.frame, offset..offset + len);
            }
        }
        Ok(())
    }

    /// Up to eight `bytes` of a lane's argument, as far as it has them.
    pub fn argument(&self, span: Span, lane: usize, bytes: Range<u32>) -> u64 {
        let memory = self.warp.frames[self.frame].memory[ARGUMENTS].view();
        let offset = self.argument_offset(self.frame, span, lane);
        (bytes.start..bytes.end.min(span.bytes)).rfold(0, |value, index| {
            value << 8 | memory.load(offset + index as usize, 1)
        })
    }

    /// Returns how many arguments the format took.
    fn print(&mut self, call: &Call) -> Result<u64, Stop> {
        let is_assert = call.builtin.service == Service::Assert;
        let mut reader = Reader {
            step: self,
            site: call.builtin.site,
            lane: call.lane,
            next: 0,
            taken: 0,
            stopped: false,
        };
        let output = match call.values {
            [condition, file, line, function, ..] if is_assert => {
                reader.assertion([condition, file, function], line)
            }
            [0, ..] => return Ok(u32::MAX.into()),
            [template, arguments, ..] => {
                reader.next = arguments;
                format::format(&reader.text(template, usize::MAX), &mut reader)
            }
        };
        let (taken, stopped) = (reader.taken, reader.stopped);
        self.keep(is_assert, output);
        if stopped {
            Err(Stop)
        } else {
            Ok(taken.into())
        }
    }

    fn keep(&mut self, is_assert: bool, output: Vec<u8>) {
        let (worker, block) = (&mut *self.worker, self.block.index);
        if is_assert {
            worker.fail(Failure::Assert);
        }
        worker.steps += 64 + 16 * output.len() as u64;
        worker.printed_bytes += output.len();
        if worker.printed_bytes <= worker.most_output {
            let kept = if is_assert {
                &mut worker.assertions
            } else {
                &mut worker.printed
            };
            match kept.last_mut() {
                Some((last, text)) if *last == block => text.extend(output),
                _ => kept.push((block, output)),
            }
        }
    }
}

//! The device runtime: the `cuda…` functions that a kernel can call. `launch` has the launches.

use super::builtin::Call;
use super::child::{ChildWork, Clock, FIRE_AND_FORGET_STREAM, TAIL_STREAM};
use super::step::Step;
use super::worker::Stop;
use crate::access::{Class, Extent, Request, Target};
use crate::decode::RuntimeCall;
use crate::finding::Refusal;
use crate::lanes::LANES;
use crate::memory::Rows;

// Values of `cudaError_t`.
const SUCCESS: u64 = 0;
const INVALID_VALUE: u64 = 1;
const NO_MEMORY: u64 = 2;
const INVALID_CONFIGURATION: u64 = 9;
const INVALID_DIRECTION: u64 = 21;
const TOO_MANY_LAUNCHES: u64 = 69;
const INVALID_FUNCTION: u64 = 98;
const INVALID_HANDLE: u64 = 400;

/// The name and the meaning of each, as a GPU gives them.
fn texts(code: u64) -> [&'static str; 2] {
    match code {
        SUCCESS => ["cudaSuccess", "no error"],
        INVALID_VALUE => ["cudaErrorInvalidValue", "invalid argument"],
        NO_MEMORY => ["cudaErrorMemoryAllocation", "out of memory"],
        INVALID_CONFIGURATION => [
            "cudaErrorInvalidConfiguration",
            "invalid configuration argument",
        ],
        INVALID_DIRECTION => [
            "cudaErrorInvalidMemcpyDirection",
            "invalid copy direction for memcpy",
        ],
        TOO_MANY_LAUNCHES => [
            "cudaErrorLaunchPendingCountExceeded",
            "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount",
        ],
        INVALID_FUNCTION => ["cudaErrorInvalidDeviceFunction", "invalid device function"],
        INVALID_HANDLE => ["cudaErrorInvalidResourceHandle", "invalid resource handle"],
        _ => ["unrecognized error code"; 2],
    }
}

/// The code for a child that was queued, or was refused.
fn code_of(queued: &Result<(), Refusal>) -> u64 {
    match queued {
        Ok(()) => SUCCESS,
        Err(Refusal::Shape(_)) => INVALID_CONFIGURATION,
        Err(Refusal::TooMany(_)) => TOO_MANY_LAUNCHES,
        Err(Refusal::NoKernel) => INVALID_FUNCTION,
        Err(Refusal::NoStream) => INVALID_HANDLE,
    }
}

const DISABLE_TIMING: u64 = 2;
// Values of `cudaMemcpyKind`.
const DEVICE_TO_DEVICE: u64 = 3;
const ANY_DIRECTION: u64 = 4;

impl Step<'_, '_> {
    /// Returns what the function does. An error is also kept as the thread's last.
    pub fn call_runtime(&mut self, which: RuntimeCall, call: &Call) -> Result<u64, Stop> {
        let [first, second, third, fourth, fifth, _] = call.values;
        let thread = (self.block.index, self.warp.thread(call.lane));
        let runtime = &mut self.worker.runtime;
        let code = match which {
            RuntimeCall::Buffer => return self.own_memory(second, &[]),
            RuntimeCall::ShapedBuffer => return self.shaped_buffer(call),
            RuntimeCall::ErrorName => return self.text(texts(first)[0]),
            RuntimeCall::ErrorString => return self.text(texts(first)[1]),
            RuntimeCall::TakeError | RuntimeCall::PeekError => {
                runtime.unchecked.remove(&thread);
                let last = runtime.errors.remove(&thread).unwrap_or(SUCCESS);
                if which == RuntimeCall::TakeError {
                    return Ok(last);
                }
                last
            }
            RuntimeCall::Launch => code_of(&self.launch_as_told(call)?),
            RuntimeCall::ShapedLaunch => code_of(&self.launch_shaped(call)?),
            RuntimeCall::Device => self.give(call, 4, self.launch.owner.device as u64)?,
            RuntimeCall::Malloc if second == 0 => INVALID_VALUE,
            RuntimeCall::Malloc => match self.malloc(second)? {
                0 => NO_MEMORY,
                address => self.give(call, 8, address)?,
            },
            RuntimeCall::Free => self.free(call, first).map(|()| SUCCESS)?,
            RuntimeCall::CreateEvent if second & DISABLE_TIMING == 0 => INVALID_VALUE,
            RuntimeCall::CreateStream | RuntimeCall::CreateEvent => {
                // No other grid has the same handle.
                runtime.handles += 1;
                let handle = (self.launch.lineage.number + 1) << 32 | runtime.handles;
                runtime.clocks.insert(handle, Clock::new());
                self.give(call, 8, handle)?
            }
            RuntimeCall::Destroy => runtime
                .clocks
                .remove(&first)
                .map_or(INVALID_HANDLE, |_| SUCCESS),
            RuntimeCall::Record => self.record_or_wait(call, second, first, true),
            RuntimeCall::Wait => self.record_or_wait(call, first, second, false),
            RuntimeCall::Copy if !matches!(fourth, DEVICE_TO_DEVICE | ANY_DIRECTION) => {
                INVALID_DIRECTION
            }
            RuntimeCall::Copy | RuntimeCall::Fill if third == 0 => SUCCESS,
            RuntimeCall::Copy => {
                match self
                    .rows(call, 0, Class::Write)?
                    .zip(self.rows(call, 1, Class::Read)?)
                {
                    Some((to, from)) => {
                        code_of(&self.queue(call, fifth, ChildWork::Copy { to, from }))
                    }
                    None => INVALID_VALUE,
                }
            }
            RuntimeCall::Fill => match self.rows(call, 0, Class::Write)? {
                Some(to) => code_of(&self.queue(
                    call,
                    fourth,
                    ChildWork::Fill {
                        to,
                        byte: second as u8,
                    },
                )),
                None => INVALID_VALUE,
            },
        };
        if code != SUCCESS {
            self.worker.runtime.errors.insert(thread, code);
        }
        Ok(code)
    }

    /// The address of a text, which lasts as long as the context.
    fn text(&mut self, text: &'static str) -> Result<u64, Stop> {
        if let Some(&address) = self.worker.runtime.texts.get(text) {
            return Ok(address);
        }
        let address = self.own_memory(text.len() as u64 + 1, &[text.as_bytes(), &[0]].concat())?;
        self.worker.runtime.texts.insert(text, address);
        Ok(address)
    }

    /// Stores a result of `size` bytes through the call's first argument.
    fn give(&mut self, call: &Call, size: usize, value: u64) -> Result<u64, Stop> {
        let request = Request::new(call.builtin.site, size, Class::Write);
        let mut offsets = [call.values[0]; LANES];
        self.locate(request, &mut offsets, 1 << call.lane)?;
        if let Some(group) = self.worker.groups.first() {
            let bytes = self.bytes(group.extent.target).view();
            bytes.store(offsets[call.lane] as usize, size, value);
        }
        let digests = &[(value ^ value >> 32) as u32; LANES];
        self.tell_checker(request, &offsets, |checker, block, access| {
            checker.store(block, access, digests)
        });
        Ok(SUCCESS)
    }

    /// Has an event stand for a stream's work so far, or else has the stream wait for the event's.
    fn record_or_wait(&mut self, call: &Call, stream: u64, event: u64, records: bool) -> u64 {
        if matches!(stream, TAIL_STREAM | FIRE_AND_FORGET_STREAM) {
            return INVALID_VALUE;
        }
        let stream = self.stream(call, stream);
        let clocks = &mut self.worker.runtime.clocks;
        let Some((stream, recorded)) = stream.zip(clocks.get(&event).cloned()) else {
            return INVALID_HANDLE;
        };
        let own = clocks.entry(stream).or_default();
        if records {
            let own = own.clone();
            clocks.insert(event, own);
        } else {
            for (other, number) in recorded {
                let known = own.entry(other).or_default();
                *known = number.max(*known);
            }
        }
        SUCCESS
    }

    /// The bytes that a copy's or a memset's argument at `index` points to. `None` has been reported.
    fn rows(&mut self, call: &Call, index: usize, class: Class) -> Result<Option<Rows>, Stop> {
        let (site, address, bytes) = (call.builtin.site, call.values[index], call.values[2]);
        self.refuse_private(call, address, index + 1)?;
        let bad = match self.extent(site, address) {
            Some(Extent { base, len, .. }) if bytes > (base + len).wrapping_sub(address) => {
                base + len
            }
            Some(Extent {
                target: Target::Global { allocation, .. },
                base,
                ..
            }) if !(class.writes() && allocation.origin.is_read_only()) => {
                let (offset, width) = ((address - base) as usize, bytes as usize);
                return Ok(Some(Rows {
                    offset,
                    width,
                    ..Rows::all(allocation.clone())
                }));
            }
            _ => address,
        };
        self.report_bad_address(Request::new(site, 1, class), call.lane, bad);
        self.go_on_after_fault(Stop).map(|()| None)
    }
}

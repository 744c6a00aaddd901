//! Launching a kernel from a kernel. The child is only queued: it runs when its parent has ended.

use super::builtin::Call;
use super::child::*;
use super::step::Step;
use super::worker::{Stop, Worker};
use crate::finding::{Failure, Kind, LaunchMistake, Refusal};
use crate::lanes::LANES;
use crate::memory::{Allocation, FUNCTION_WINDOW};
use crate::shape::Shape;

/// The bytes of a buffer for the arguments of a function that is no kernel.
const MOST_ARGUMENT_BYTES: u64 = 4096;

/// Whether a child was queued.
type Queued = Result<(), Refusal>;

impl Step<'_, '_> {
    /// The address of memory that is the device runtime's own, and begins with these `values`.
    pub fn own_memory(&mut self, bytes: u64, values: &[u8]) -> Result<u64, Stop> {
        // The compiler may store the last argument along with its padding.
        let made = self.allocate(bytes.min(1 << 16).next_multiple_of(16), None)?;
        Ok(made
            .inspect(|made| made.buffer.write(0, values))
            .map_or(0, |made| made.base))
    }

    /// The index of the kernel that a function pointer leads to, and the bytes of its parameters.
    fn kernel_at(&self, pointer: u64) -> Option<(usize, u32)> {
        let index = usize::try_from(pointer.wrapping_sub(FUNCTION_WINDOW)).ok()?;
        let kernel = self
            .launch
            .program
            .functions
            .get(index)
            .filter(|it| it.is_kernel)?;
        Some((
            index,
            kernel
                .parameters
                .last()
                .map_or(0, |last| last.offset + last.bytes),
        ))
    }

    /// The shape in three arguments, from the one at `first`.
    fn shape(&self, call: &Call, first: usize) -> Shape {
        let sides = |index: usize| {
            [0, 4, 8].map(|start| {
                self.argument(call.builtin.arguments[index], call.lane, start..start + 4) as u32
            })
        };
        Shape {
            grid: sides(first),
            block: sides(first + 1),
            dynamic_shared: call.values[first + 2] as u32,
        }
    }

    /// `cudaGetParameterBufferV2`.
    pub fn shaped_buffer(&mut self, call: &Call) -> Result<u64, Stop> {
        let (function, shape) = (call.values[0], self.shape(call, 1));
        let bytes = self
            .kernel_at(function)
            .map_or(MOST_ARGUMENT_BYTES, |(_, bytes)| bytes.into());
        let buffer = self.own_memory(bytes, &[])?;
        self.worker
            .runtime
            .prepared
            .insert(buffer, (function, shape));
        Ok(buffer)
    }

    /// `cudaLaunchDeviceV2`. The compiler throws its result away, so the thread has yet to learn that.
    pub fn launch_shaped(&mut self, call: &Call) -> Result<Queued, Stop> {
        let [buffer, stream, ..] = call.values;
        let Some((function, shape)) = self.worker.runtime.prepared.remove(&buffer) else {
            return Ok(Err(Refusal::NoKernel));
        };
        let queued = self.launch(call, function, shape, [buffer, stream])?;
        // An empty grid had no work to lose.
        if let Some(why) = queued
            .as_ref()
            .err()
            .filter(|_| shape.blocks() > 0 && shape.threads() > 0)
        {
            let thread = (self.block.index, self.warp.thread(call.lane));
            let first = self.worker.runtime.unchecked.entry(thread);
            first.or_insert((call.builtin.site, why.clone()));
        }
        Ok(queued)
    }

    /// `cudaLaunchDevice`.
    pub fn launch_as_told(&mut self, call: &Call) -> Result<Queued, Stop> {
        let [function, buffer, .., stream] = call.values;
        self.launch(call, function, self.shape(call, 2), [buffer, stream])
    }

    fn launch(
        &mut self,
        call: &Call,
        function: u64,
        shape: Shape,
        [buffer, stream]: [u64; 2],
    ) -> Result<Queued, Stop> {
        let (program, found) = (self.launch.program, self.kernel_at(function));
        let mut packed = vec![0; found.map_or(0, |(_, bytes)| bytes as usize)];
        if let Some(Some(given)) = self.launch.memory.heap.near(buffer) {
            let len = packed.len().min(given.len());
            given.buffer.bytes.view().read(0, &mut packed[..len]);
        }
        self.free(call, buffer)?;
        let Some((kernel, _)) = found else {
            return Ok(Err(Refusal::NoKernel));
        };
        if let Some(error) = program.needs(kernel).unsupported {
            return Err(self.worker.fail(Failure::Unsupported(error)));
        }
        for (span, number) in program.functions[kernel].parameters.iter().zip(1..) {
            let argument = &packed[span.offset as usize..][..span.bytes as usize];
            for &word in argument.as_chunks().0 {
                self.refuse_private(call, u64::from_le_bytes(word), number)?;
            }
        }
        if let Some(reason) = (self.launch.misfit)(kernel, shape) {
            return Ok(Err(Refusal::Shape(reason)));
        }
        let parameters =
            Allocation::parameters(&packed).map_err(|_| self.worker.fail(Failure::OutOfMemory))?;
        Ok(self.queue(
            call,
            stream,
            ChildWork::Launch {
                kernel,
                shape,
                parameters,
            },
        ))
    }

    /// It is an error if a child's `argument` points into this thread's local or shared memory.
    pub fn refuse_private(
        &mut self,
        call: &Call,
        address: u64,
        argument: usize,
    ) -> Result<(), Stop> {
        let site = call.builtin.site;
        match self.extent(site, address) {
            Some(extent)
                if !extent.target.is_global()
                    && address.wrapping_sub(extent.base) <= extent.len =>
            {
                let is_shared = !extent.target.is_local();
                Err(self.stop_at(site, 1 << call.lane, |at| {
                    LaunchMistake::PrivatePointer {
                        at,
                        argument,
                        is_shared,
                    }
                    .into()
                }))
            }
            _ => Ok(()),
        }
    }

    /// The number by which this grid knows a stream, unless it has no such stream.
    pub fn stream(&self, call: &Call, handle: u64) -> Option<u64> {
        let (runtime, of_block) = (&self.worker.runtime, 1 << 63 | self.block.index << 11);
        let of_thread = of_block | u64::from(self.warp.thread(call.lane) + 1);
        match handle {
            0 if call.builtin.has_own_stream => Some(of_thread),
            0 | LEGACY_STREAM => Some(of_block),
            PER_THREAD_STREAM => Some(of_thread),
            TAIL_STREAM => Some(TAIL_STREAM),
            FIRE_AND_FORGET_STREAM => Some(1 << 62 | runtime.children.len() as u64),
            _ => runtime.clocks.contains_key(&handle).then_some(handle),
        }
    }

    pub fn queue(&mut self, call: &Call, stream: u64, work: ChildWork) -> Queued {
        let stream = self.stream(call, stream).ok_or(Refusal::NoStream)?;
        self.worker.steps += CHILD_STEPS;
        let (runtime, limit) = (&mut self.worker.runtime, self.launch.pending_launches);
        let (number, thread) = (runtime.children.len() + 1, self.warp.thread(call.lane));
        // A card finishes one thread's children about as fast as it launches them, but not a whole
        // warp's. Tail launches cannot begin yet.
        let pending = match runtime.launchers.len() < LANES {
            true => runtime.tails + 1,
            false => number,
        };
        let is_endless = number as u64 > limit.max(self.worker.patience.budget / CHILD_STEPS + 1);
        if self.launch.lineage.depth + pending as u64 > limit || is_endless {
            return Err(Refusal::TooMany(limit));
        }
        match stream {
            TAIL_STREAM => runtime.tails += 1,
            _ => _ = runtime.launchers.insert((self.block.index, thread)),
        }
        let clock = runtime.clocks.entry(stream).or_default();
        clock.insert(stream, number);
        let checks = &mut self.block.checks;
        let point = checks.is_on().then(|| checks.launch_point(thread));
        let order = Order {
            stream,
            number,
            clock: clock.clone(),
            point,
        };
        runtime.children.push(Child {
            work,
            site: call.builtin.site,
            order,
        });
        Ok(())
    }
}

impl Worker<'_> {
    /// Its blocks have finished, so no thread will now learn that its launch was refused.
    pub fn report_unchecked_launches(&mut self) {
        for ((block, thread), (site, why)) in std::mem::take(&mut self.runtime.unchecked) {
            let describe = || {
                LaunchMistake::Refused {
                    at: self.launch.thread_at(site, block, thread),
                    why,
                }
                .into()
            };
            self.findings
                .add(Kind::BadLaunch, [site; 2], block, 1, describe);
        }
    }
}

//! `cuLaunchKernel` and its kin: checking a launch, and queueing it.

use crate::driver::state::{Driver, Session};
use crate::driver::work::{KernelCall, Work};
use crate::ffi::{read_each, In, LaunchConfig, Result, Status};
use crate::frontend;
use deviceemu_core::finding::{HostMistake, KernelAt, Severity};
use deviceemu_core::limits::MULTIPROCESSORS;
use deviceemu_core::memory::Owner;
use deviceemu_core::{Argument, Kernel, Launch, Shape};
use std::backtrace::Backtrace;
use std::sync::Arc;

// The keys in a launch's `extra`.
const END: u64 = 0;
const BUFFER_POINTER: u64 = 1;
const BUFFER_SIZE: u64 = 2;

// Values of `CUlaunchAttributeID`.
const COOPERATIVE: u32 = 2;
const CLUSTER: u32 = 4;
const EARLY_EVENT: u32 = 7;
const PREFERRED_CLUSTER: u32 = 11;
const STARTED_EVENT: u32 = 12;
const UPDATABLE: u32 = 13;

/// The number whose low bytes these are.
fn word(bytes: &[u8]) -> u64 {
    let append = |word, &byte| word << 8 | u64::from(byte);
    bytes.iter().rfold(0, append)
}

/// The arguments that an array has a pointer to each of, as far as they can be read.
fn pointed_to(kernel: &Kernel, array: u64) -> Vec<Argument> {
    let sizes = kernel.parameters().map(|span| span.len());
    let entry = |index| (array.wrapping_add(8 * index as u64), 8);
    let entries: Vec<_> = (0..sizes.len()).map(entry).collect();
    let pointers = read_each(&entries).into_iter().map(|bytes| word(&bytes));
    let values = read_each(&pointers.zip(sizes).collect::<Vec<_>>());
    values.into_iter().map(Argument).collect()
}

/// Copies the arguments, which come as a pointer to each, or in `extra` as one packed buffer.
fn arguments(kernel: &Kernel, [each, extra]: [In<In<u8>>; 2]) -> Result<Vec<Argument>> {
    if extra.address() == 0 {
        return Ok(pointed_to(kernel, each.address()));
    }
    Status::InvalidValue.unless(each.address() == 0)?;
    let packed = packed_buffer(extra, kernel.parameters().last().map_or(0, |span| span.end))?;
    Ok(kernel
        .parameters()
        .map(|span| Argument(packed[span].into()))
        .collect())
}

/// The first `needed` bytes of the buffer that `extra` names.
fn packed_buffer(extra: In<In<u8>>, needed: usize) -> Result<Vec<u8>> {
    let (mut buffer, mut len) = (None, 0);
    for index in (0..).step_by(2) {
        match extra.get_at(index)?.address() {
            END => break,
            BUFFER_POINTER => buffer = Some(extra.get_at(index + 1)?),
            BUFFER_SIZE => len = extra.get_at(index + 1)?.cast::<usize>().get()?,
            _ => return Err(Status::InvalidValue.into()),
        }
    }
    buffer
        .filter(|_| len >= needed)
        .ok_or(Status::InvalidValue)?
        .list(needed)
}

impl Driver {
    pub(super) fn checked_call(
        &mut self,
        handle: u64,
        shape: Shape,
        owner: Owner,
        pointers: [In<In<u8>>; 2],
        is_cooperative: bool,
    ) -> Result<KernelCall> {
        let kernel = self.kernel(handle)?;
        if kernel.owner != owner {
            let name = kernel.code.name();
            return Err(Status::InvalidHandle.because(format!(
                "`{name}` was loaded into a different context from the stream's"
            )));
        }
        // A bad shape is refused before any of the caller's pointers is followed.
        kernel.code.check(shape)?;
        if is_cooperative {
            let each =
                kernel.resident_blocks(shape.threads() as i32, shape.dynamic_shared.into())?;
            let (blocks, most) = (shape.blocks(), each as u32 * MULTIPROCESSORS);
            if blocks > most.into() {
                return Err(Status::CooperativeLaunchTooLarge.because(format!(
                    "`{}`: all of a cooperative launch's {blocks} blocks must run at once, and the device \
                     holds {most} of this size: {each} on each of its {MULTIPROCESSORS} multiprocessors",
                    kernel.code.name()
                )));
            }
        }
        let kernel = kernel.code.clone();
        let arguments = arguments(&kernel, pointers)?;
        if arguments.len() < kernel.parameters().len() {
            self.report_missing_argument(&kernel, arguments.len() + 1);
            return Err(Status::InvalidValue.into());
        }
        let stack = self.grow_stack(owner.context, kernel.local_bytes().into())?;
        let words = arguments.iter().flat_map(|one| one.0.chunks(8)).map(word);
        Ok(KernelCall {
            kernel: handle,
            is_cooperative,
            launch: Launch::new(&kernel, shape, &arguments)?
                .with_stack_limit(stack)
                .cooperative(is_cooperative),
            owner,
            words: words.collect(),
            caller: frontend::attached()
                .filter(|frontend| frontend.launches_for_library())
                .map(|_| Backtrace::force_capture()),
        })
    }

    /// The launch is refused, so its context is none the worse.
    fn report_missing_argument(&mut self, kernel: &Kernel, number: usize) {
        let mistake = HostMistake::MissingArgument {
            kernel: KernelAt {
                name: kernel.name().into(),
                place: kernel.heading(),
            },
            number,
            sizes: kernel.parameters().map(|span| span.len()).collect(),
        };
        self.reporter.finding(&mistake.into(), Severity::Error);
    }
}

impl Session {
    pub fn launch(
        &mut self,
        kernel: u64,
        [grid, block]: [[u32; 3]; 2],
        dynamic_shared: u32,
        stream: u64,
        pointers: [In<In<u8>>; 2],
        is_cooperative: bool,
    ) -> Result {
        let (stream, owner) = self.stream_for_work(stream)?;
        let shape = Shape {
            grid,
            block,
            dynamic_shared,
        };
        let call = self.checked_call(kernel, shape, owner, pointers, is_cooperative);
        let call = call.inspect_err(|_| _ = self.spoil_capture(stream))?;
        self.submit(stream, Work::Launch(Arc::new(call)));
        self.wait_if_launches_block(stream, owner)
    }

    /// `cuLaunchKernelEx`.
    pub fn launch_with(
        &mut self,
        config: LaunchConfig,
        kernel: u64,
        pointers: [In<In<u8>>; 2],
    ) -> Result {
        let (mut is_cooperative, mut events) = (false, Vec::new());
        for index in 0..config.count as usize {
            let value = |word| config.value(index, word);
            let lacks = |what| {
                Err(Status::NotSupported.because(format!("the emulator does not support {what}")))
            };
            match config.id(index)? {
                COOPERATIVE => is_cooperative = value(0)? != 0,
                CLUSTER | PREFERRED_CLUSTER if value(0)?.max(value(1)?).max(value(2)?) > 1 => {
                    return lacks("thread block clusters")
                }
                UPDATABLE if value(0)? != 0 => return lacks("updating a graph from a kernel"),
                // These may be recorded before the kernel ends, and need not be.
                EARLY_EVENT | STARTED_EVENT => {
                    events.push(u64::from(value(1)?) << 32 | u64::from(value(0)?))
                }
                // The rest are hints about caches, priority and overlap, which change no result.
                0..=14 | 16 => {}
                other => {
                    return Err(Status::InvalidValue
                        .because(format!("there is no launch attribute {other}")))
                }
            }
        }
        let is_known = |event| self.objects.events.contains_key(event);
        Status::InvalidHandle.unless(events.iter().all(is_known))?;
        let LaunchConfig {
            sides,
            dynamic_shared,
            stream,
            ..
        } = config;
        self.launch(
            kernel,
            sides,
            dynamic_shared,
            stream,
            pointers,
            is_cooperative,
        )?;
        events
            .into_iter()
            .try_for_each(|event| self.record_event(event, stream, 0))
    }

    /// For `CUDA_LAUNCH_BLOCKING=1`.
    pub fn wait_if_launches_block(&mut self, stream: u64, owner: Owner) -> Result {
        if self.settings.launch_blocking && !self.objects.captures.contains_key(&stream) {
            self.wait_for_stream(stream, owner)?;
        }
        Ok(())
    }
}

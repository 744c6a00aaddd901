//! A warp's state: where each of its lanes is, and the calls that they are in.

use crate::check::{CodeBlock, Taints, Unready};
use crate::decode::{self, Preset, Program, Site, Special, Watch};
use crate::lanes::{lanes_of_warp, thread_number, Mask, LANES};
use crate::launch_info::LaunchInfo;
use crate::limits::MULTIPROCESSORS;
use crate::memory::{Bytes, FIRST_FRAME, POISON};
use crate::profile::Activity;
use crate::registers::Registers;
use crate::shape::Index;

/// Lanes that are at the same block of the same call.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub frame: usize,
    pub block: u32,
    pub mask: Mask,
    /// It is spinning, and lets the warp's other paths go first.
    pub parked: bool,
}

/// Lanes that wait at the end of their block: at a barrier, or else for the rest of a warp's mask.
#[derive(Clone, Copy)]
pub struct Waiter {
    pub path: Path,
    pub barrier: Option<u32>,
}

/// One call of a function, by the lanes that made it together.
pub struct Frame {
    pub function: usize,
    pub registers: Registers,
    /// The bad values in those, and roughly which registers have one.
    pub taints: Taints,
    pub watch: Watch,
    pub unready: Unready,
    /// `LOCALS` and `ARGUMENTS`, each with one lane's bytes after another's.
    pub memory: [Bytes; 2],
    /// The frame and the block that called it.
    pub caller: Option<(usize, u32)>,
    pub depth: usize,
    /// Its first local address.
    pub address: u64,
    /// What this call, and those that led to it, take from a card's stack.
    pub stack_bytes: u64,
}

impl Frame {
    /// The local address at which a callee's frame starts.
    pub fn end(&self, program: &Program) -> u64 {
        self.address + program.functions[self.function].frame.len
    }
}

#[derive(Default)]
pub struct Warp {
    pub index: u32,
    /// The lanes that have a thread, and those whose thread has not finished.
    pub present: Mask,
    pub live: Mask,
    pub frames: Vec<Frame>,
    pub unused_frames: Vec<usize>,
    pub ready: Vec<Path>,
    pub waiting: Vec<Waiter>,
    /// In this turn it has read memory that another thread may be about to change.
    pub polled: bool,
    /// A recent poll, and how many others there have been since.
    watched: Option<(Site, u64)>,
    polls_since: u32,
    /// It has repeated a poll with no write between.
    pub spinning: bool,
    /// The lanes that have found in this turn that an mbarrier's phase has not ended.
    pub unanswered: Mask,
    pub activity: Activity,
    /// Each lane's x, y and z in its block.
    threads: [[u32; LANES]; 3],
}

impl Warp {
    pub fn new(launch: &LaunchInfo, index: u32) -> Self {
        let present = lanes_of_warp(index, launch.shape.threads());
        let thread = |lane| Index {
            number: thread_number(index, lane).into(),
            sides: launch.shape.block,
        };
        let each: [_; LANES] = std::array::from_fn(|lane| thread(lane).coordinates());
        Self {
            index,
            present,
            threads: [0, 1, 2].map(|axis| each.map(|thread| thread[axis])),
            ..Self::default()
        }
    }

    pub fn start(&mut self, launch: &LaunchInfo, block: u64) -> Option<()> {
        self.live = self.present;
        self.changed_memory();
        self.enter(launch, block, launch.kernel, None, self.present)
            .map(drop)
    }

    /// Starts `mask` at the top of `function`, and returns the frame; `None` if there is no room.
    pub fn enter(
        &mut self,
        launch: &LaunchInfo,
        block: u64,
        function: usize,
        caller: Option<(usize, u32)>,
        mask: Mask,
    ) -> Option<usize> {
        let code = &launch.program.functions[function];
        let reused = self
            .unused_frames
            .iter()
            .rposition(|&frame| self.frames[frame].function == function);
        let number = reused.map_or(self.frames.len(), |position| {
            self.unused_frames.swap_remove(position)
        });
        if reused.is_none() {
            let [locals, arguments] = code
                .frame_bytes
                .map(|bytes| Bytes::private(stride(bytes) * LANES, POISON));
            let registers = Registers::new(code.rows, code.predicates);
            self.frames.push(Frame {
                function,
                registers,
                taints: Taints::new(self.index, number),
                watch: 0,
                unready: Unready::default(),
                memory: [locals?, arguments?],
                caller,
                depth: 0,
                address: 0,
                stack_bytes: 0,
            });
        }
        let (depth, below) = caller.map_or((0, 0), |(frame, _)| {
            (self.frames[frame].depth + 1, self.frames[frame].stack_bytes)
        });
        let address = caller.map_or(FIRST_FRAME, |(frame, _)| {
            self.frames[frame].end(launch.program)
        });
        let frame = &mut self.frames[number];
        (frame.caller, frame.depth, frame.registers.live) = (caller, depth, Mask::MAX);
        (frame.address, frame.stack_bytes) = (address, below + code.stack_bytes);

        self.set_presets(launch, block, number, reused.is_some());
        self.frames[number].registers.live = mask;
        self.resume(number, 0, mask);
        Some(number)
    }

    /// Fills the registers that hold a value before the function's first instruction.
    fn set_presets(&mut self, launch: &LaunchInfo, block: u64, frame: usize, is_reused: bool) {
        let frame = &mut self.frames[frame];
        for &(slot, preset) in &launch.program.functions[frame.function].presets {
            let same = match preset {
                Preset::Special(Special::Block(axis)) => Index {
                    number: block,
                    sides: launch.shape.grid,
                }
                .coordinates()[axis]
                    .into(),
                Preset::Special(Special::Multiprocessor) => block % u64::from(MULTIPROCESSORS),
                Preset::Special(Special::Frame(part)) => {
                    frame.address
                        + launch.program.functions[frame.function]
                            .frame
                            .start_of(part)
                }
                // The rest are the same for every use of this warp's frame.
                _ if is_reused => continue,
                Preset::Constant(value) => value,
                Preset::Parameter { offset, ty } => ty.extend(launch.parameter(offset, ty.bytes())),
                Preset::Special(Special::BlockSize(axis)) => launch.shape.block[axis].into(),
                Preset::Special(Special::GridSize(axis)) => launch.shape.grid[axis].into(),
                Preset::Special(Special::Warp) => self.index.into(),
                Preset::Special(Special::Multiprocessors) => MULTIPROCESSORS.into(),
                Preset::Special(Special::Workspace(shift)) => launch
                    .workspace
                    .map_or(0, |it| (it.base >> shift) as u32)
                    .into(),
                Preset::Special(Special::DynamicShared) => launch.shape.dynamic_shared.into(),
                Preset::Special(
                    special @ (Special::Thread(_) | Special::Lane | Special::LaneMask(_)),
                ) => {
                    let each = std::array::from_fn(|lane| match special {
                        Special::Thread(axis) => self.threads[axis][lane].into(),
                        Special::LaneMask(wanted) => {
                            let parts = [(1 << lane) - 1, 1 << lane, u64::MAX << (lane + 1)];
                            parts
                                .into_iter()
                                .zip(wanted)
                                .filter(|&(_, wanted)| wanted)
                                .map(|(part, _)| part)
                                .sum()
                        }
                        _ => lane as u64,
                    });
                    frame.registers.write(slot, Mask::MAX, &each);
                    continue;
                }
            };
            frame.registers.write(slot, Mask::MAX, &[same; LANES]);
        }
    }

    /// Takes `mask` out of a frame, and returns the frame's caller.
    pub fn leave(&mut self, frame: usize, mask: Mask) -> Option<(usize, u32)> {
        self.frames[frame].registers.live &= !mask;
        if self.frames[frame].registers.live == 0 {
            self.unused_frames.push(frame);
        }
        self.frames[frame].caller
    }

    #[inline]
    pub fn resume(&mut self, frame: usize, block: u32, mask: Mask) {
        self.queue(Path {
            frame,
            block,
            mask,
            parked: false,
        });
    }

    /// Lanes that reach the same place become one path again.
    #[inline]
    pub fn queue(&mut self, new: Path) {
        match self
            .ready
            .iter_mut()
            .find(|path| path.block == new.block && path.frame == new.frame)
        {
            Some(path) => {
                (path.mask, path.parked) = (path.mask | new.mask, path.parked && new.parked)
            }
            None => self.ready.push(new),
        }
    }

    /// Takes the path that the others are ahead of. With it comes the block at which it would
    /// catch one up.
    pub fn next_path(&mut self) -> Option<(Path, u32)> {
        let runnable = self
            .ready
            .iter()
            .enumerate()
            .filter(|(_, path)| !path.parked);
        let (first, _) = runnable.min_by_key(|(_, path)| {
            (std::cmp::Reverse(self.frames[path.frame].depth), path.block)
        })?;
        let path = self.ready.swap_remove(first);
        let ahead = self
            .ready
            .iter()
            .filter(|other| other.frame == path.frame && other.block > path.block);
        Some((
            path,
            ahead.map(|other| other.block).min().unwrap_or(u32::MAX),
        ))
    }

    /// The basic block that `path` is in.
    #[inline]
    pub fn code<'p>(&self, program: &'p Program, path: Path) -> &'p decode::Block {
        &program.functions[self.frames[path.frame].function].blocks[path.block as usize]
    }

    /// Where `path` is, and then each call that led there.
    pub fn call_stack(&self, path: Path) -> impl Iterator<Item = CodeBlock> + Clone + '_ {
        let calls = std::iter::successors(Some((path.frame, path.block)), |&(frame, _)| {
            self.frames[frame].caller
        });
        calls.map(|(frame, block)| CodeBlock {
            function: self.frames[frame].function as u32,
            block,
        })
    }

    /// It has read `address` in a way that can see another thread's write, and changed nothing.
    pub fn note_poll(&mut self, site: Site, address: u64) {
        self.polls_since += 1;
        if self.watched == Some((site, address)) {
            (self.spinning, self.polls_since) = (true, 0);
        } else if self.watched.is_none() || self.polls_since > 4 {
            (self.watched, self.polls_since) = (Some((site, address)), 0);
        }
    }

    #[inline]
    pub fn changed_memory(&mut self) {
        (self.watched, self.spinning) = (None, false);
    }

    /// The number of a lane's thread in its block.
    #[inline(always)]
    pub fn thread(&self, lane: usize) -> u32 {
        thread_number(self.index, lane)
    }
}

/// How far apart two lanes' copies of `bytes` of a frame lie.
pub fn stride(bytes: u32) -> usize {
    (bytes as usize).next_multiple_of(32)
}

//! Launching a reader's kernel, and the shapes of launch that catch mistakes.

use std::fmt;
use std::sync::Mutex;

use anyhow::Result;
use deviceemu_core::{Argument, Launch, LANES};

use crate::device::Array;
use crate::verdict::fail;
use crate::workload::Workload;
use crate::{counts, refusal, Lab};

/// Block sizes that catch mistakes: one thread, parts of a warp, no power of two, the limit.
const BLOCKS: [u32; 6] = [1, 96, 100, 256, 768, 1024];

/// A grid and its blocks.
#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: (u32, u32),
    pub block: (u32, u32),
    /// See [`Shape::full`].
    pub is_full: bool,
}

impl Shape {
    pub fn line(blocks: u32, threads: u32) -> Self {
        Self {
            grid: (blocks, 1),
            block: (threads, 1),
            is_full: false,
        }
    }

    /// Enough blocks for a thread at each pixel.
    pub fn cover(width: u32, height: u32, block: (u32, u32)) -> Self {
        let grid = (width.div_ceil(block.0), height.div_ceil(block.1));
        Self {
            grid,
            block,
            is_full: false,
        }
    }

    /// Marks a case that has work for every thread, and so is held to the rule of sharing.
    ///
    /// A thread may do five even shares, so it takes eight blocks to catch one that does it all, and
    /// eight warps in a block to catch one warp. Put a case of few threads before the large ones,
    /// which would take too long if every thread did everything.
    pub fn full(self) -> Self {
        Self {
            is_full: true,
            ..self
        }
    }

    /// Lengths, each with a grid that is too small for it, too large, or just right.
    pub fn any_grid() -> Vec<(usize, Self)> {
        let mut cases = vec![(8, Self::line(2, 4)), (10, Self::line(3, 4))];
        cases.push((2100, Self::line(8, 8).full()));
        for threads in BLOCKS {
            let around = [threads - 1, threads, threads + 1].map(|n| n as usize);
            for n in around.into_iter().chain([4099, 1, 0]) {
                cases.extend([1, 3].map(|blocks| (n, Self::line(blocks, threads))));
            }
        }
        cases.push((8200, Self::line(8, 256).full()));
        cases
    }

    /// Widths and heights, each with a grid that covers it, in blocks that are square or not.
    pub fn pictures() -> Vec<(u32, u32, Self)> {
        let mut cases = Vec::new();
        for block in [(4, 4), (16, 16), (32, 2), (3, 7), (1, 1), (32, 32)] {
            for (width, height) in [(4, 4), (8, 8), (5, 3), (33, 47), (70, 1), (1, 70), (1, 1)] {
                cases.push((width, height, Self::cover(width, height, block)));
            }
        }
        // These go before the first large picture.
        let few_threads =
            [(12, 6), (32, 16)].map(|(w, h)| (w, h, Self::cover(w, h, (4, 2)).full()));
        cases.splice(3..3, few_threads);
        cases.push((48, 48, Self::cover(48, 48, (16, 16)).full()));
        cases
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { grid, block, .. } = self;
        match (grid.1, block.1) {
            (1, 1) => write!(f, "a grid of {} and blocks of {}", grid.0, block.0),
            _ => write!(f, "a grid of {grid:?} and blocks of {block:?}"),
        }
    }
}

/// A kernel's argument: its type in PTX, and its bits.
pub trait Arg {
    fn encode(&self) -> (&'static str, u64);
}

impl<T> Arg for Array<T> {
    fn encode(&self) -> (&'static str, u64) {
        (".u64", self.address())
    }
}

impl Arg for usize {
    fn encode(&self) -> (&'static str, u64) {
        (".u64", *self as u64)
    }
}

impl Arg for u32 {
    fn encode(&self) -> (&'static str, u64) {
        (".u32", u64::from(*self))
    }
}

impl Arg for f32 {
    fn encode(&self) -> (&'static str, u64) {
        (".f32", u64::from(self.to_bits()))
    }
}

impl Lab<'_> {
    /// Runs a kernel to its end, if the reader has left its parameters as they were.
    /// One that declares an `extern __shared__` array gets all the shared memory that is left.
    pub fn launch(&self, name: &str, shape: Shape, args: &[&dyn Arg]) -> Result<()> {
        let kernel = self.kernel(name)?;
        let (types, bits): (Vec<_>, Vec<_>) = args.iter().map(|arg| arg.encode()).unzip();
        if self.answer.parameter_types(name) != types {
            let advice = "must keep the parameters that the starter gave it";
            return fail("signature", format!("The kernel `{name}` {advice}."));
        }
        // A parameter of 32 bits takes the low half, which comes first.
        let arguments = (bits.iter().zip(kernel.parameters()))
            .map(|(bits, span)| Argument(bits.to_le_bytes()[..span.len()].into()));
        let sides = deviceemu_core::Shape {
            grid: [shape.grid.0, shape.grid.1, 1],
            block: [shape.block.0, shape.block.1, 1],
            dynamic_shared: self.answer.dynamic_shared(&kernel),
        };
        let launch = Launch::new(&kernel, sides, &Vec::from_iter(arguments))
            .map_err(|error| refusal::refused("cuLaunchKernel", &error, self.device.tell))?;

        // Following each thread takes time, and a kernel that never ends should be stopped soon.
        let is_followed = sides.blocks() * u64::from(sides.threads()) > LANES as u64;
        let workload = Mutex::new(Workload::default());
        let tracer = |event| workload.lock().unwrap().add(&event);
        counts::add(self.device.run(launch, is_followed.then_some(&tracer))?);
        if is_followed {
            (self.workloads.borrow_mut()).push(workload.into_inner().unwrap());
            self.is_full.set(shape.is_full);
        }
        Ok(())
    }
}

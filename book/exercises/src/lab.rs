//! What a check works with: the emulated device, the answer's kernels, and random inputs.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::fs;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use book_lab::{random, Choice, Device, Module};
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, DeviceRepr};
use cudarc::driver::{PinnedHostSlice, ValidAsZeroBits};
use rand::rngs::Xoshiro256PlusPlus;
use rand::RngExt;

use crate::compare::Poison;
use crate::launch::Shape;
use crate::sharing::Sharing;
use crate::verdict::{fail, tell};
use crate::workload::Workload;

pub struct Lab {
    pub ctx: Arc<CudaContext>,
    /// The default stream.
    pub stream: Arc<CudaStream>,
    pub module: Module,
    pub ptx: String,
    /// How evenly a kernel's threads must share its job.
    pub sharing: Sharing,
    /// What the threads did in this case's launches.
    pub(crate) workloads: RefCell<Vec<Workload>>,
    /// Whether this case has work for every thread.
    pub(crate) is_full: Cell<bool>,
    generator: Xoshiro256PlusPlus,
}

impl Lab {
    pub(crate) fn open() -> Result<Self> {
        let seed = crate::seed()?;
        let ctx = Device::open(Choice::Emu)?.ctx;
        let ptx = fs::read_to_string("kernels.ptx")?;
        Ok(Self {
            stream: ctx.default_stream(),
            module: Module::load(&ctx, &ptx)?,
            generator: random::generator(seed),
            sharing: Sharing::default(),
            workloads: RefCell::default(),
            is_full: Cell::new(false),
            ctx,
            ptx,
        })
    }

    /// Begins a case. If the answer fails it, the reader is shown `what`.
    ///
    /// The case before has had its numbers compared by now. If it was full, its sharing is judged.
    pub fn case(&self, what: impl Display) -> Result<()> {
        self.ctx.synchronize()?;
        if self.is_full.take() {
            self.judge_sharing()?;
        }
        self.workloads.take();
        crate::counts::forget();
        tell(serde_json::json!({ "case": what.to_string() }));
        Ok(())
    }

    /// Holds this case's launches to the rule of sharing.
    pub(crate) fn judge_sharing(&self) -> Result<()> {
        (self.workloads.take().iter()).try_for_each(|work| self.sharing.judge(work))
    }

    pub fn kernel(&self, name: &str) -> Result<CudaFunction> {
        (self.module.kernel(name)).or_else(|error| fail("signature", format!("{error:#}")))
    }

    /// A stream of its own on each of the first `count` devices, and the kernel loaded there.
    pub fn devices(&self, count: usize, name: &str) -> Result<Vec<Worker>> {
        let open = |ordinal| {
            let ctx = CudaContext::new(ordinal)?;
            Ok((ctx.new_stream()?, book_lab::kernel(&ctx, &self.ptx, name)?))
        };
        (0..count).map(open).collect()
    }

    pub fn words(&mut self, len: usize, range: RangeInclusive<u32>) -> Vec<u32> {
        let word = |_| self.generator.random_range(range.clone());
        (0..len).map(word).collect()
    }

    /// Whole numbers, so that a sum of them is the same in any order.
    pub fn floats(&mut self, len: usize, range: RangeInclusive<i32>) -> Vec<f32> {
        let float = |_| self.generator.random_range(range.clone()) as f32;
        (0..len).map(float).collect()
    }

    /// Floats of every size and both signs, among them the largest, the smallest and both zeros.
    pub fn any_floats(&mut self, len: usize) -> Vec<f32> {
        let tiny = f32::from_bits(1);
        let edges = [f32::MAX, f32::MIN, tiny, -tiny, 0.0, -0.0];
        let float = |bits: u32| match f32::from_bits(bits) {
            float if float.is_finite() && !bits.is_multiple_of(16) => float,
            _ => edges[(bits / 16) as usize % edges.len()],
        };
        let bits = self.words(len, 0..=u32::MAX);
        bits.into_iter().map(float).collect()
    }

    /// Values for a kernel that rounds in only one way: any floats in a full case, and in the
    /// others whole numbers, which are easier to read in a message.
    pub fn floats_for(&mut self, shape: Shape, len: usize) -> Vec<f32> {
        match shape.is_full {
            true => self.any_floats(len),
            false => self.floats(len, -9999..=9999),
        }
    }

    /// An allocation with not a byte to spare.
    pub fn upload<T: DeviceRepr>(&self, values: &[T]) -> Result<CudaSlice<T>> {
        Ok(self.stream.clone_htod(values)?)
    }

    /// An output in which a value that nothing wrote will be seen.
    pub fn output<T: DeviceRepr + Poison>(&self, len: usize) -> Result<CudaSlice<T>> {
        self.upload(&vec![T::POISON; len])
    }

    pub fn download<T: DeviceRepr>(&self, values: &CudaSlice<T>) -> Result<Vec<T>> {
        Ok(self.stream.clone_dtoh(values)?)
    }

    /// Pinned and mapped memory, with a copy of `values`, of which there is one at least.
    pub fn pin<T>(&self, values: &[T]) -> Result<PinnedHostSlice<T>>
    where
        T: DeviceRepr + ValidAsZeroBits + Copy,
    {
        let flags = cudarc::driver::sys::CU_MEMHOSTALLOC_DEVICEMAP;
        // SAFETY: every value is written next.
        let mut pinned = unsafe { self.ctx.alloc_pinned_with_flags(values.len(), flags) }?;
        pinned.as_mut_slice()?.copy_from_slice(values);
        Ok(pinned)
    }
}

pub type Worker = (Arc<CudaStream>, CudaFunction);

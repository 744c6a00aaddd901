//! What the check of a kernel works with: the emulated device, the answer, and random inputs.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result};
use book_verdict::Message;
use deviceemu_core::memory::{Scalar, Texture};
use deviceemu_core::{Allocation, Kernel, Module};

use crate::compare::Poison;
use crate::device::{Array, Device};
use crate::inputs::Inputs;
use crate::launch::Shape;
use crate::sharing::Sharing;
use crate::verdict::{fail, News, Tell};
use crate::workload::Workload;
use crate::{counts, refusal, Program};

/// Any number but 0 would do.
const FIRST_TEXTURE: usize = 0x1000;

/// What a `check.rs` is given, if its answer is only a kernel.
pub struct Lab<'a> {
    /// The answer's.
    pub ptx: &'a str,
    /// How evenly a kernel's threads must share its job.
    pub sharing: Sharing,
    pub(crate) answer: &'a Program,
    pub(crate) device: Device<'a>,
    /// What the threads did in this case's launches.
    pub(crate) workloads: RefCell<Vec<Workload>>,
    /// Whether this case has work for every thread.
    pub(crate) is_full: Cell<bool>,
    module: Module,
    inputs: Inputs,
}

impl<'a> Lab<'a> {
    pub(crate) fn open(answer: &'a Program, seed: u64, tell: Tell<'a>) -> Result<Self> {
        let device = Device::new(tell);
        let module = device.load(answer).context("cannot load the kernels")?;
        Ok(Self {
            ptx: &answer.ptx,
            sharing: Sharing::default(),
            workloads: RefCell::default(),
            is_full: Cell::new(false),
            inputs: Inputs::new(seed),
            answer,
            device,
            module,
        })
    }

    /// Begins a case. If the answer fails it, the reader is shown `what`.
    ///
    /// The case before has had its numbers compared by now. If it was full, its sharing is judged.
    pub fn case(&self, what: impl Display) -> Result<()> {
        if self.is_full.take() {
            self.judge_sharing()?;
        }
        self.workloads.take();
        counts::forget();
        (self.device.tell)(News::Message(Message::Case(what.to_string())));
        Ok(())
    }

    /// Holds this case's launches to the rule of sharing.
    pub(crate) fn judge_sharing(&self) -> Result<()> {
        (self.workloads.take().iter()).try_for_each(|work| self.sharing.judge(work))
    }

    /// Fails an answer that has no kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        self.module.kernel(name).or_else(|error| {
            refusal::explain("cuModuleGetFunction", error, self.device.tell);
            let known = Vec::from_iter(self.module.kernel_names());
            fail("signature", refusal::no_kernel(name, &known))
        })
    }

    /// The answer's `__device__` or `__constant__` variable of this name. `device::copy_to` fills it.
    pub fn variable(&self, name: &str) -> Option<Arc<Allocation>> {
        let variable = self.module.variables().get(name).cloned();
        if variable.is_none() {
            let reason = format!("the module has no variable `{name}`");
            refusal::explain("cuModuleGetGlobal", reason, self.device.tell);
        }
        variable
    }

    /// Makes a texture object, and gives its handle, which is an argument for a kernel.
    pub fn texture(&self, texture: Texture) -> usize {
        let textures = &mut self.device.memory.borrow_mut().textures;
        let handle = FIRST_TEXTURE + 16 * textures.len();
        textures.insert(handle as u64, texture);
        handle
    }

    pub fn words(&mut self, len: usize, range: RangeInclusive<u32>) -> Vec<u32> {
        self.inputs.words(len, range)
    }

    /// Whole numbers, so that a sum of them is the same in any order.
    pub fn floats(&mut self, len: usize, range: RangeInclusive<i32>) -> Vec<f32> {
        self.inputs.floats(len, range)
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
    pub fn upload<T: Scalar>(&self, values: &[T]) -> Result<Array<T>> {
        self.device.upload(values)
    }

    /// An output in which a value that nothing wrote will be seen.
    pub fn output<T: Scalar + Poison>(&self, len: usize) -> Result<Array<T>> {
        self.upload(&vec![T::POISON; len])
    }

    pub fn download<T: Scalar>(&self, values: &Array<T>) -> Result<Vec<T>> {
        self.device.download(values)
    }
}

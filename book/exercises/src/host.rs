//! What the check of an answer in Rust works with: cudarc on the emulator's driver, and random inputs.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use book_lab::{Choice, Device, Module};
use book_verdict::Message;
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, DeviceRepr};
use cudarc::driver::{PinnedHostSlice, ValidAsZeroBits};
use deviceemu::Recording;

use crate::compare::Poison;
use crate::counts::Launch;
use crate::inputs::Inputs;
use crate::launch::Arg;
use crate::sharing::Sharing;
use crate::verdict::{fail, News, Tell};

/// What [`Lab`](crate::Lab) is to a kernel, this is to an answer in Rust.
pub struct HostLab {
    pub ctx: Arc<CudaContext>,
    /// The default stream.
    pub stream: Arc<CudaStream>,
    /// How evenly a kernel's threads must share its job, for a check that asks.
    pub sharing: Sharing,
    module: Module,
    ptx: String,
    inputs: Inputs,
    /// The launches that have run in this case.
    recording: Recording,
    tell: Tell<'static>,
}

impl HostLab {
    pub(crate) fn open(ptx: String, seed: u64, tell: Tell<'static>) -> Result<Self> {
        let ctx = Device::open(Choice::Emu)?.ctx;
        Ok(Self {
            stream: ctx.default_stream(),
            module: Module::load(&ctx, &ptx)?,
            inputs: Inputs::new(seed),
            sharing: Sharing::default(),
            recording: Recording::counts(),
            ctx,
            ptx,
            tell,
        })
    }

    /// Begins a case. If the answer fails it, the reader is shown `what`.
    pub fn case(&self, what: impl Display) -> Result<()> {
        self.ctx.synchronize()?;
        self.recording.take();
        (self.tell)(News::Message(Message::Case(what.to_string())));
        Ok(())
    }

    /// Those of the last case. The emulator runs a kernel only when the host waits, so one that is
    /// just queued is not here.
    pub(crate) fn launches(&self) -> Vec<Launch> {
        let launches = self.recording.take().launches.into_iter();
        launches.map(|launch| Launch(launch.profile)).collect()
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
        self.inputs.words(len, range)
    }

    /// Whole numbers, so that a sum of them is the same in any order.
    pub fn floats(&mut self, len: usize, range: RangeInclusive<i32>) -> Vec<f32> {
        self.inputs.floats(len, range)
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

impl<T> Arg for CudaSlice<T> {
    fn encode(&self) -> (&'static str, u64) {
        (".u64", self.device_ptr(self.stream()).0)
    }
}

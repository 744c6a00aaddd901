//! cudarc's launch, with a check before it.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::sys::{self, CUdeviceptr, CUevent_flags, CUpointer_attribute, CUresult};
use cudarc::driver::{CudaEvent, CudaStream, LaunchArgs, LaunchConfig, PushKernelArg};

use crate::argument::{Argument, Given};
use crate::check;
use crate::module::Kernel;

/// Has `stream.launch_builder(&kernel)` take a [`Kernel`], so that a launch reads as cudarc's does.
///
/// Rust prefers this to cudarc's own method on an `Arc<CudaStream>`, which is how cudarc hands out
/// streams. On a bare `&CudaStream` it does not, and that call fails to compile: there, use
/// [`Kernel::launch_builder`].
pub trait CheckedLaunch {
    /// Starts a launch of `kernel` on this stream.
    fn launch_builder<'a>(&'a self, kernel: &'a Kernel) -> Launch<'a>;
}

impl CheckedLaunch for Arc<CudaStream> {
    fn launch_builder<'a>(&'a self, kernel: &'a Kernel) -> Launch<'a> {
        kernel.launch_builder(self)
    }
}

impl Kernel {
    /// Starts a launch of this kernel on `stream`.
    pub fn launch_builder<'a>(&'a self, stream: &'a CudaStream) -> Launch<'a> {
        Launch {
            cudarc: stream.launch_builder(self.unchecked()),
            stream,
            kernel: self,
            given: Vec::new(),
        }
    }
}

/// cudarc's [`LaunchArgs`], which also remembers the type of each argument.
#[derive(Debug)]
pub struct Launch<'a> {
    cudarc: LaunchArgs<'a>,
    stream: &'a CudaStream,
    kernel: &'a Kernel,
    given: Vec<Given>,
}

impl<'a> Launch<'a> {
    /// Adds the next argument.
    pub fn arg<A: Argument<Kind>, Kind>(&mut self, argument: A) -> &mut Self
    where
        LaunchArgs<'a>: PushKernelArg<A>,
    {
        self.given.push(argument.describe());
        self.cudarc.arg(argument);
        self
    }

    /// Has the launch return an event from before the kernel, and one from after.
    pub fn record_kernel_launch(&mut self, flags: CUevent_flags) -> &mut Self {
        self.cudarc.record_kernel_launch(flags);
        self
    }

    /// Queues the kernel, unless the arguments differ from its parameters in number or in type.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside its buffers, and write only to those that were given as `&mut`.
    pub unsafe fn launch(
        &mut self,
        config: LaunchConfig,
    ) -> Result<Option<(CudaEvent, CudaEvent)>> {
        self.check()?;
        Ok(self.cudarc.launch(config)?)
    }

    /// The same, for a kernel whose whole grid may wait at a barrier.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_cooperative(
        &mut self,
        config: LaunchConfig,
    ) -> Result<Option<(CudaEvent, CudaEvent)>> {
        self.check()?;
        Ok(self.cudarc.launch_cooperative(config)?)
    }

    fn check(&self) -> Result<()> {
        self.stream.context().bind_to_thread()?;
        let Kernel {
            signature, structs, ..
        } = self.kernel;
        check::arguments(signature, &self.given, structs, is_address)
    }
}

/// Whether it is null, or in memory that the driver knows of.
fn is_address(value: CUdeviceptr) -> bool {
    let (mut memory, which) = (0u64, CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
    // SAFETY: the attribute is an integer, which `memory` has room for.
    let mut ask = |at| unsafe { sys::cuPointerGetAttribute((&raw mut memory).cast(), which, at) };
    // A pointer to an array's end is one past its memory. Any other error is the launch's to report.
    let mut is_known = |at| ask(at) != CUresult::CUDA_ERROR_INVALID_VALUE;
    value == 0 || is_known(value) || is_known(value - 1)
}

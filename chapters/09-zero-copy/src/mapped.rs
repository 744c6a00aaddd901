//! Host memory that kernels can use in place. cudarc allocates it, but has no type for this use.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::sys::{self, CUdeviceptr};
use cudarc::driver::{
    CudaStream, DevicePtr, DevicePtrMut, DeviceRepr, DeviceSlice, PinnedHostSlice, SyncOnDrop,
    ValidAsZeroBits,
};

// ANCHOR: mapped
/// Pinned memory, and the address by which the device knows it.
pub struct Mapped<T> {
    host: PinnedHostSlice<T>,
    address: CUdeviceptr,
    len: usize,
    stream: Arc<CudaStream>,
}

impl<T: DeviceRepr + ValidAsZeroBits + Copy> Mapped<T> {
    /// Allocates with any further `flags`, and starts with a copy of `data`.
    pub fn new(stream: &Arc<CudaStream>, data: &[T], flags: u32) -> Result<Self> {
        let (ctx, len) = (stream.context(), data.len());
        let flags = flags | sys::CU_MEMHOSTALLOC_DEVICEMAP;
        // SAFETY: the first `len` values are written next, and no others are ever read.
        let mut host = unsafe { ctx.alloc_pinned_with_flags(len.max(1), flags) }?;
        host.as_mut_slice()?[..len].copy_from_slice(data);

        let (mut address, pointer) = (0, host.as_mut_ptr()?.cast());
        // SAFETY: `pointer` is the start of a live, mapped allocation.
        unsafe { sys::cuMemHostGetDevicePointer_v2(&mut address, pointer, 0) }.result()?;
        Ok(Self {
            host,
            address,
            len,
            stream: stream.clone(),
        })
    }
    // ANCHOR_END: mapped

    // ANCHOR: read
    /// Waits for the device, which may still be writing, and then lends the values to the host.
    pub fn read(&self) -> Result<&[T]> {
        self.stream.context().synchronize()?;
        Ok(&self.host.as_slice()?[..self.len])
    }
}

impl<T> Drop for Mapped<T> {
    /// A kernel may still be using the memory.
    fn drop(&mut self) {
        let ctx = self.stream.context();
        ctx.record_err(ctx.synchronize());
    }
}
// ANCHOR_END: read

impl<T> DeviceSlice<T> for Mapped<T> {
    fn len(&self) -> usize {
        self.len
    }

    fn stream(&self) -> &Arc<CudaStream> {
        &self.stream
    }
}

// Unlike a `CudaSlice`, this records no events. To use it on two streams, order them yourself.
impl<T> DevicePtr<T> for Mapped<T> {
    fn device_ptr<'a>(&'a self, _: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        (self.address, SyncOnDrop::Record(None))
    }
}

impl<T> DevicePtrMut<T> for Mapped<T> {
    fn device_ptr_mut<'a>(&'a mut self, _: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        (self.address, SyncOnDrop::Record(None))
    }
}

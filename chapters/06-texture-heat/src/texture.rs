//! A texture object, for which cudarc has no safe type.

use std::{mem, ptr};

use anyhow::{ensure, Result};
use cudarc::driver::sys::{self, CUaddress_mode, CUarray_format, CUfilter_mode};
use cudarc::driver::sys::{CUdevice_attribute::*, CUresourcetype::CU_RESOURCE_TYPE_PITCH2D};
use cudarc::driver::{CudaContext, DevicePtr};

use crate::pitched::Pitched;

/// A type of cell that a texture can read.
///
/// # Safety
/// `FORMAT` must be of the same size as the type.
pub unsafe trait Texel {
    const FORMAT: CUarray_format;
}

// SAFETY: both have four bytes.
unsafe impl Texel for f32 {
    const FORMAT: CUarray_format = CUarray_format::CU_AD_FORMAT_FLOAT;
}

// SAFETY: both have one byte.
unsafe impl Texel for u8 {
    const FORMAT: CUarray_format = CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8;
}

// ANCHOR: texture
/// How a texture turns coordinates into a value.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// What a read outside the array returns.
    pub address: CUaddress_mode,
    /// Whether a read between cells blends them.
    pub filter: CUfilter_mode,
    /// Whether coordinates run from 0 to 1, rather than from 0 to the width or height.
    pub normalised: bool,
}

/// A texture owns its array, and so cannot outlive it.
pub struct Texture<T> {
    pub(crate) handle: sys::CUtexObject,
    pub(crate) array: Pitched<T>,
}
// ANCHOR_END: texture

impl Sampler {
    /// The nearest cell, as it is.
    pub const PLAIN: Sampler = Sampler {
        address: CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP,
        filter: CUfilter_mode::CU_TR_FILTER_MODE_POINT,
        normalised: false,
    };
}

/// Fails if the device has no texture of this size.
pub fn check_size(ctx: &CudaContext, width: u32, height: u32) -> Result<()> {
    let widest = ctx.attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH)? as u32;
    let tallest = ctx.attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT)? as u32;
    ensure!(
        width <= widest && height <= tallest,
        "a texture is at most {widest} x {tallest}"
    );
    Ok(())
}

impl<T: Texel> Texture<T> {
    /// Makes a texture that reads `array` as `sampler` says.
    pub fn new(array: Pitched<T>, sampler: Sampler) -> Result<Self> {
        let stream = array.cells.stream();
        check_size(stream.context(), array.width, array.height)?;
        stream.context().bind_to_thread()?;

        // ANCHOR: create
        // SAFETY: these are C structs, in which zero is a valid value of every field.
        let (mut what, mut how): (sys::CUDA_RESOURCE_DESC, sys::CUDA_TEXTURE_DESC) =
            unsafe { (mem::zeroed(), mem::zeroed()) };
        what.resType = CU_RESOURCE_TYPE_PITCH2D;
        what.res.pitch2D.devPtr = array.cells.device_ptr(stream).0;
        what.res.pitch2D.format = T::FORMAT;
        what.res.pitch2D.numChannels = 1;
        what.res.pitch2D.width = array.width as usize;
        what.res.pitch2D.height = array.height as usize;
        what.res.pitch2D.pitchInBytes = array.pitch * size_of::<T>();
        how.addressMode = [sampler.address; 3];
        how.filterMode = sampler.filter;
        if sampler.normalised {
            how.flags = sys::CU_TRSF_NORMALIZED_COORDINATES;
        }

        let mut handle = 0;
        // SAFETY: `what` describes the array, which lives for as long as the handle does.
        unsafe { sys::cuTexObjectCreate(&mut handle, &what, &how, ptr::null()) }.result()?;
        Ok(Self { handle, array })
        // ANCHOR_END: create
    }
}

// ANCHOR: drop
impl<T> Drop for Texture<T> {
    fn drop(&mut self) {
        let stream = self.array.cells.stream();
        // A queued kernel may still need the handle. cudarc reports these errors at its next call.
        stream.context().record_err(stream.synchronize());
        // SAFETY: the handle came from `cuTexObjectCreate`, and nothing uses it again.
        let destroyed = unsafe { sys::cuTexObjectDestroy(self.handle) };
        stream.context().record_err(destroyed.result());
    }
}
// ANCHOR_END: drop

//! Which devices can run which variants.

use anyhow::{ensure, Result};
use book_lab::Device;

use crate::Method;

/// Fails, saying what is needed, unless the device can multiply in this way.
pub fn can_run(method: Method, device: &Device) -> Result<()> {
    if method != Method::Cublas {
        return suits(method, device.ctx.compute_capability()?);
    }
    ensure!(!device.emulated, "cuBLAS needs a GPU");
    // SAFETY: this only loads NVIDIA's library. cudarc would panic later if it could not.
    let is_present = unsafe { cudarc::cublas::sys::is_culib_present() };
    ensure!(is_present, "cuBLAS, of the CUDA toolkit, was not found");
    Ok(())
}

// ANCHOR: suits
/// Fails unless a card of this compute capability can load the kernel of `method`.
pub fn suits(method: Method, (major, minor): (i32, i32)) -> Result<()> {
    let (suits, needed) = match method {
        Method::Hopper => ((major, minor) == (9, 0), "9.0 exactly"),
        _ => (major >= 8, "8.0 or later"),
    };
    ensure!(
        suits,
        "it needs compute capability {needed}, and this device has {major}.{minor}"
    );
    Ok(())
}
// ANCHOR_END: suits

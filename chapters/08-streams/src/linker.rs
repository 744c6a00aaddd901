//! Linking PTX with the toolkit's device runtime: where that library is, and the driver's linker.

use std::ffi::CStr;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::{env, slice};

use anyhow::{Context, Result};
use cudarc::driver::sys::{self, CUjitInputType};
use cudarc::driver::CudaContext;

/// Finds the device runtime in the toolkit that `CUDA_HOME` or `CUDA_PATH` names, or else in
/// the usual places.
pub fn find_runtime() -> Result<PathBuf> {
    let mut named = ["CUDA_HOME", "CUDA_PATH"]
        .into_iter()
        .filter_map(env::var_os);
    let toolkits = match named.find(|folder| !folder.is_empty()) {
        Some(folder) => vec![PathBuf::from(folder)],
        None => ["/usr/local/cuda", "/opt/cuda", "/usr"]
            .map(PathBuf::from)
            .into(),
    };
    let debian = format!("lib/{}-linux-gnu/libcudadevrt.a", env::consts::ARCH);
    let places = [
        "lib64/libcudadevrt.a",
        "lib/libcudadevrt.a",
        &debian,
        "lib/x64/cudadevrt.lib",
    ];
    let mut paths = (toolkits.iter()).flat_map(|folder| places.map(|place| folder.join(place)));
    paths.find(|path| path.is_file()).with_context(|| {
        let tried: Vec<_> = toolkits.iter().map(|path| path.to_string_lossy()).collect();
        format!(
            "libcudadevrt.a is not under {}: set CUDA_HOME to a CUDA toolkit's folder",
            tried.join(" or ")
        )
    })
}

// ANCHOR: linker
/// The driver's linker, which cudarc has no type for.
pub struct Linker(sys::CUlinkState);

impl Linker {
    pub fn new(ctx: &CudaContext) -> Result<Self> {
        ctx.bind_to_thread()?;
        let mut state = null_mut();
        // SAFETY: there are no options, and `state` is a live local.
        unsafe { sys::cuLinkCreate_v2(0, null_mut(), null_mut(), &mut state) }.result()?;
        Ok(Self(state))
    }

    /// Adds PTX, or a library. `name` is what the linker calls it in a message.
    pub fn add(&mut self, kind: CUjitInputType, name: &CStr, mut input: Vec<u8>) -> Result<()> {
        let (data, len, name) = (input.as_mut_ptr().cast(), input.len(), name.as_ptr());
        // SAFETY: `data` has `len` bytes, and the driver keeps no pointer to them.
        unsafe { sys::cuLinkAddData_v2(self.0, kind, data, len, name, 0, null_mut(), null_mut()) }
            .result()?;
        Ok(())
    }

    /// The linked code, ready to load on the context's device.
    pub fn finish(self) -> Result<Vec<u8>> {
        let (mut code, mut len) = (null_mut(), 0);
        // SAFETY: the linker owns `len` bytes at `code`, which are copied before it is dropped.
        unsafe {
            sys::cuLinkComplete(self.0, &mut code, &mut len).result()?;
            Ok(slice::from_raw_parts(code.cast::<u8>(), len).to_vec())
        }
    }
}

impl Drop for Linker {
    fn drop(&mut self) {
        // SAFETY: the state is ours, and is not used again.
        unsafe { sys::cuLinkDestroy(self.0) };
    }
}
// ANCHOR_END: linker

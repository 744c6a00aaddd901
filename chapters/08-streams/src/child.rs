//! Launching a kernel from a kernel, which needs the toolkit's device runtime linked in.

use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Arc;
use std::{env, fs, slice};

use anyhow::{ensure, Context, Result};
use cudarc::driver::sys::{self, CUjitInputType, CUjitInputType::*};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaStream, CudaViewMut, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;

/// What the child should make of `data`.
pub fn reference(data: &[u32]) -> Vec<u32> {
    data.iter().map(|value| value.wrapping_mul(2)).collect()
}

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
struct Linker(sys::CUlinkState);

impl Linker {
    fn new(ctx: &CudaContext) -> Result<Self> {
        ctx.bind_to_thread()?;
        let mut state = null_mut();
        // SAFETY: there are no options, and `state` is a live local.
        unsafe { sys::cuLinkCreate_v2(0, null_mut(), null_mut(), &mut state) }.result()?;
        Ok(Self(state))
    }

    fn add(&mut self, kind: CUjitInputType, name: &CStr, mut input: Vec<u8>) -> Result<()> {
        let (data, len, name) = (input.as_mut_ptr().cast(), input.len(), name.as_ptr());
        // SAFETY: `data` has `len` bytes, and the driver keeps no pointer to them.
        unsafe { sys::cuLinkAddData_v2(self.0, kind, data, len, name, 0, null_mut(), null_mut()) }
            .result()?;
        Ok(())
    }

    /// The machine code for the context's device.
    fn finish(self) -> Result<Vec<u8>> {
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

/// Loads the parent kernel, linked with the library at `runtime`.
pub fn load(ctx: &Arc<CudaContext>, runtime: &Path) -> Result<CudaFunction> {
    link(ctx, runtime).with_context(|| format!("cannot link with {}", runtime.display()))
}

// ANCHOR: link
fn link(ctx: &Arc<CudaContext>, runtime: &Path) -> Result<CudaFunction> {
    let ptx = CString::new(book_kernels::CHILD_LAUNCH)?;
    let mut linker = Linker::new(ctx)?;
    linker.add(CU_JIT_INPUT_PTX, c"kernels", ptx.into_bytes_with_nul())?;
    linker.add(CU_JIT_INPUT_LIBRARY, c"cudadevrt", fs::read(runtime)?)?;
    let module = ctx.load_module(Ptx::from_binary(linker.finish()?))?;
    Ok(module.load_function("parent")?)
}
// ANCHOR_END: link

// ANCHOR: double
/// Doubles `data`, in blocks of `threads`, and waits for that.
pub fn double(
    stream: &Arc<CudaStream>,
    parent: &CudaFunction,
    data: &mut CudaViewMut<u32>,
    threads: u32,
) -> Result<()> {
    let n = data.len();
    let mut status = stream.clone_htod(&[-1i32])?;
    let one_thread = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (1, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(parent);
    launch.arg(data).arg(&n).arg(&threads).arg(&mut status);
    // SAFETY: the arguments match the parent's, and its child touches `n` values.
    unsafe { launch.launch(one_thread) }?;

    // A parent has not ended until its children have, so this waits for both.
    let status = stream.clone_dtoh(&status)?[0];
    ensure!(status == 0, "the child's launch failed with error {status}");
    Ok(())
}
// ANCHOR_END: double

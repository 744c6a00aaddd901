//! Launching a kernel from a kernel, which needs the toolkit's device runtime linked in.

use std::ffi::CString;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{ensure, Context, Result};
use book_lab::{random, same, Device, Report};
use cudarc::driver::sys::CUjitInputType::{CU_JIT_INPUT_LIBRARY, CU_JIT_INPUT_PTX};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaStream, CudaViewMut, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;

pub use crate::linker::find_runtime;
use crate::linker::Linker;
use crate::settings::Settings;

/// What the child should make of `data`.
pub fn reference(data: &[u32]) -> Vec<u32> {
    data.iter().map(|value| value.wrapping_mul(2)).collect()
}

/// Loads the parent kernel, linked with the library at `runtime`.
pub fn load(ctx: &Arc<CudaContext>, runtime: &Path) -> Result<CudaFunction> {
    link(ctx, Some(runtime)).with_context(|| format!("cannot link with {}", runtime.display()))
}

/// Loads the parent kernel, linked with the toolkit's library if there is one. A driver that
/// supplies those functions itself, as the emulator does, can do without.
pub fn find_and_load(ctx: &Arc<CudaContext>) -> Result<CudaFunction> {
    match find_runtime() {
        Ok(runtime) => load(ctx, &runtime),
        Err(missing) => link(ctx, None).map_err(|_| missing),
    }
}

// ANCHOR: link
fn link(ctx: &Arc<CudaContext>, runtime: Option<&Path>) -> Result<CudaFunction> {
    let ptx = CString::new(book_kernels::CHILD_LAUNCH)?;
    let mut linker = Linker::new(ctx)?;
    linker.add(CU_JIT_INPUT_PTX, c"kernels", ptx.into_bytes_with_nul())?;
    if let Some(runtime) = runtime {
        linker.add(CU_JIT_INPUT_LIBRARY, c"cudadevrt", fs::read(runtime)?)?;
    }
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

/// Doubles random data, and checks and reports that, or says why it cannot be done here.
pub fn lesson(name: &str, settings: &Settings, device: &Device, report: &mut Report) -> Result<()> {
    // A toolkit that is newer than the driver is found, but does not link.
    let parent = match find_and_load(&device.ctx) {
        Ok(parent) => parent,
        Err(why) => return report.not_run(name, book_lab::describe(&why)),
    };
    let data = random::words(settings.seed, settings.size);
    let stream = device.ctx.default_stream();
    let launch = |data: &mut CudaViewMut<u32>| double(&stream, &parent, data, settings.threads);
    let mut buffer = stream.alloc_zeros(data.len().max(1))?;
    // The first launch also starts the device runtime.
    launch(&mut buffer.as_view_mut())?;

    let mut on_device = buffer.slice_mut(..data.len());
    stream.memcpy_htod(&data, &mut on_device)?;
    let time = book_lab::time_once(&stream, || launch(&mut on_device))?;
    let check = same(&stream.clone_dtoh(&on_device)?, &reference(&data));
    report.ran(name, time, check);
    Ok(())
}

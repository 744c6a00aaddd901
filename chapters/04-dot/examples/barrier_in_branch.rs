//! Runs a kernel that could hang a GPU, and so runs it on the emulator only.

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> std::process::ExitCode {
    book_lab::main(run)
}

fn run() -> Result<()> {
    let ctx = Device::open(Choice::Emu)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::SUM_MISTAKES, "sum_in_branch")?;
    let x = stream.clone_htod(&[2.0f32; 64])?;
    let mut total = stream.alloc_zeros::<f32>(1)?;
    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (64, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    // SAFETY: the kernel reads 64 floats and writes one.
    unsafe { launch.arg(&x).arg(&mut total).launch(config) }?;
    println!("{:?}", stream.clone_dtoh(&total)?);
    Ok(())
}

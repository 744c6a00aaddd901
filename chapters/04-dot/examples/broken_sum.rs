//! An exercise: this should print 128. There are mistakes here, and in the kernel.

use anyhow::{ensure, Result};
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> std::process::ExitCode {
    book_lab::main(run)
}

// ANCHOR: run
fn run() -> Result<()> {
    let ctx = Device::open(Choice::Emu)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::SUM_MISTAKES, "sum_broken")?;

    let x = vec![2.0f32; 64].into_boxed_slice();
    let mut total = Box::new([0.0f32]);
    let (x_address, total_address) = (x.as_ptr() as u64, total.as_mut_ptr() as u64);

    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (64, 1, 1),
        shared_mem_bytes: 64 * 4,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&x_address).arg(&total_address);
    // SAFETY: this is wrong, but the emulator stops a kernel before it can do harm.
    unsafe { launch.launch(config) }?;
    stream.synchronize()?;

    println!("{}", total[0]);
    ensure!(total[0] == 128.0, "the sum should be 128");
    Ok(())
}
// ANCHOR_END: run

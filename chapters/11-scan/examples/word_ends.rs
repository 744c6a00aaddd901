//! The whole journey of one scan: where does each word end, if they are stored with no gaps?

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::SCAN, "scan_doubling")?;

    let words = ["every", "word", "finds", "its", "place"];
    let lengths = stream.clone_htod(&words.map(|word| word.len() as u32))?;
    let n = words.len();
    let mut ends = stream.alloc_zeros::<u32>(n)?;

    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (32, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&lengths).arg(&n).arg(&mut ends);
    // SAFETY: the arguments match the kernel's, and both arrays hold `n` values.
    unsafe { launch.launch(config) }?;

    let ends = stream.clone_dtoh(&ends)?;
    println!("The words end at {ends:?}");
    assert_eq!(ends, [5, 9, 14, 17, 22]);
    Ok(())
}

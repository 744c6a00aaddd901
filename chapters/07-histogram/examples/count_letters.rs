//! The whole journey of one histogram, in one function.

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::HISTOGRAM, "histogram_global")?;

    let text = stream.clone_htod(b"mississippi")?;
    let n = text.len();
    // The kernel adds to the counts, so they must start at zero.
    let mut counts = stream.alloc_zeros::<u64>(256)?;

    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (32, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&text).arg(&n).arg(&mut counts);
    // SAFETY: the arguments match the kernel's: `n` bytes, and a count for every byte value.
    unsafe { launch.launch(config) }?;

    let counts = stream.clone_dtoh(&counts)?;
    let found = b"imps".map(|letter| counts[usize::from(letter)]);
    println!("i, m, p and s occur {found:?} times");
    assert_eq!(found, [4, 1, 2, 4]);
    Ok(())
}

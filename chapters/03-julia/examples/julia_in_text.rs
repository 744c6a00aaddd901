//! A Julia set that is small enough to print.

use anyhow::Result;
use book_lab::{Choice, Device};
use chapter_03_julia::{reference, View};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::JULIA, "julia_blocks")?;

    let view = View {
        width: 39,
        height: 21,
        scale: 0.9,
        steps: 25,
        ..View::CLASSIC
    };
    let mut counts = stream.alloc_zeros::<u32>(view.pixels())?;

    let config = LaunchConfig {
        grid_dim: (view.width, view.height, 1),
        block_dim: (1, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&view).arg(&mut counts);
    // SAFETY: the arguments match the kernel's, and there is a count for each block.
    unsafe { launch.launch(config) }?;

    let counts = stream.clone_dtoh(&counts)?;
    for row in counts.chunks(view.width as usize) {
        let draw = |&count: &u32| if count == view.steps { "##" } else { " ." };
        println!("{}", row.iter().map(draw).collect::<String>());
    }
    assert_eq!(counts, reference(&view));
    Ok(())
}

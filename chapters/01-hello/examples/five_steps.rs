use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::HELLO, "square_each")?;

    // 1. Allocate.
    let mut input = stream.alloc_zeros::<f32>(4)?;
    let mut output = stream.alloc_zeros::<f32>(4)?;

    // 2. Copy from the host to the device.
    stream.memcpy_htod(&[1.0, 2.0, 3.0, 4.0], &mut input)?;

    // 3. Launch.
    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (4, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&input).arg(&mut output);
    // SAFETY: the kernel takes two arrays of floats, and each has an element for every thread.
    unsafe { launch.launch(config) }?;

    // 4. Copy from the device to the host.
    let squares = stream.clone_dtoh(&output)?;
    println!("{squares:?}");
    assert_eq!(squares, [1.0, 4.0, 9.0, 16.0]);

    // 5. Free: `input` and `output` are dropped here.
    Ok(())
}

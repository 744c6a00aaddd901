use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::DOT, "dot_tree_f32")?;

    let n: usize = 33 * 1024;
    let (a, b): (Vec<f32>, Vec<f32>) = (0..n).map(|i| (i as f32, 2.0 * i as f32)).unzip();
    let (a, b) = (stream.clone_htod(&a)?, stream.clone_htod(&b)?);

    let blocks = n.div_ceil(256).min(32);
    let mut partials = stream.alloc_zeros::<f64>(blocks)?;
    let config = LaunchConfig {
        grid_dim: (blocks as u32, 1, 1),
        block_dim: (256, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&a).arg(&b).arg(&n).arg(&mut partials);
    // SAFETY: the kernel reads `n` floats of each input, and writes a double for each block.
    unsafe { launch.launch(config) }?;

    let dot: f64 = stream.clone_dtoh(&partials)?.iter().sum();
    println!("{blocks} partial sums add up to {dot}");
    // Twice the sum of the squares below n.
    assert_eq!(dot, ((n - 1) * n * (2 * n - 1) / 3) as f64);
    Ok(())
}

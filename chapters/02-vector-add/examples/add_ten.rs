use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::VECTOR_ADD, "add_grid_f32")?;

    let (a, b): (Vec<f32>, Vec<f32>) = (0..10).map(|i| (-i as f32, (i * i) as f32)).unzip();
    let n = a.len();
    let a = stream.clone_htod(&a)?;
    let b = stream.clone_htod(&b)?;
    let mut c = stream.alloc_zeros::<f32>(n)?;

    let threads = 4;
    let config = LaunchConfig {
        grid_dim: (n.div_ceil(threads) as u32, 1, 1),
        block_dim: (threads as u32, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&a).arg(&b).arg(&mut c).arg(&n);
    // SAFETY: the kernel takes three arrays of `n` floats and a `size_t`, and guards its index.
    unsafe { launch.launch(config) }?;

    let c = stream.clone_dtoh(&c)?;
    println!("{} blocks of {threads} gave {c:?}", config.grid_dim.0);
    assert_eq!(c, [0., 0., 2., 6., 12., 20., 30., 42., 56., 72.]);
    Ok(())
}

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let rows = [[1f32, 2.0, 3.0], [101., 102., 103.], [-203., -202., -201.]];
    let scores = stream.clone_htod(rows.as_flattened())?;
    let mut weights = stream.alloc_zeros::<f32>(9)?;
    let config = LaunchConfig {
        grid_dim: (3, 1, 1),
        block_dim: (32, 1, 1),
        shared_mem_bytes: 0,
    };

    for name in ["softmax_naive", "softmax_passes"] {
        let kernel = book_lab::kernel(&ctx, book_kernels::SOFTMAX, name)?;
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&scores).arg(&mut weights).arg(&3i32);
        // SAFETY: both arrays hold a row of three floats for each block.
        unsafe { launch.launch(config) }?;

        println!("{name}");
        for (scores, weights) in rows.iter().zip(stream.clone_dtoh(&weights)?.chunks(3)) {
            println!("  {scores:6?} gives {weights:.3?}");
        }
    }
    let weights = stream.clone_dtoh(&weights)?;
    assert!(weights.chunks(3).all(|row| (row[2] - 0.665).abs() < 0.001));
    Ok(())
}

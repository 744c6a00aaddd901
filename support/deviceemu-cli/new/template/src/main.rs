use std::sync::Arc;

use anyhow::{ensure, Result};
use cudarc::driver::{CudaContext, LaunchConfig};
use deviceemu_launch::CheckedLaunch;

/// A constant for each file in `kernels/`: `saxpy.cu` is `SAXPY`.
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// Works out `a * x + y` on the device.
fn saxpy(ctx: &Arc<CudaContext>, a: f32, x: &[f32], y: &[f32]) -> Result<Vec<f32>> {
    ensure!(x.len() == y.len(), "x and y differ in length");
    let kernel = deviceemu_launch::kernel(ctx, kernels::SAXPY, "saxpy")?;
    let stream = ctx.default_stream();
    let n = i32::try_from(x.len())?;
    let x = stream.clone_htod(x)?;
    let mut y = stream.clone_htod(y)?;

    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&a).arg(&x).arg(&mut y).arg(&n);
    // SAFETY: the kernel touches `n` elements of each array, and writes only to `y`.
    unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;

    // This copy waits for the kernel, so a finding makes it fail.
    Ok(stream.clone_dtoh(&y)?)
}

fn main() -> Result<()> {
    let ctx = deviceemu_launch::open()?;
    let y = saxpy(&ctx, 2.0, &[1.0, 2.0, 3.0], &[10.0, 20.0, 30.0])?;
    println!("{y:?}");
    Ok(())
}

#[test]
fn agrees_with_the_cpu() -> Result<()> {
    let ctx = deviceemu_launch::open()?;
    // One element, exactly one block, and a last block that is part full.
    for n in [1, 1024, 2500] {
        let x: Vec<f32> = (0..n).map(|i| i as f32).collect();
        let y: Vec<f32> = (0..n).map(|i| (i % 7) as f32).collect();
        let expected: Vec<f32> = x.iter().zip(&y).map(|(x, y)| 0.5 * x + y).collect();
        assert_eq!(saxpy(&ctx, 0.5, &x, &y)?, expected);
    }
    Ok(())
}

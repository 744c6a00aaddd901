//! How long three textbook kernels take on the emulator, beside a serial loop in the same run.
//!
//! `taskset -c 0 cargo run --release -p deviceemu --example speed [SCALE]` gives one core's time.

use cudarc::driver::{CudaContext, DriverError, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use rand::{rngs::Xoshiro256PlusPlus, Rng, SeedableRng};
use std::hint::black_box;
use std::time::Instant;

const RUNS: usize = 5;

/// The median time in milliseconds, and the last result.
fn time<T>(mut job: impl FnMut() -> Result<T, DriverError>) -> Result<(f64, T), DriverError> {
    let (mut times, mut result) = (Vec::new(), job()?);
    for _ in 0..RUNS {
        let start = Instant::now();
        result = black_box(job()?);
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok((times[RUNS / 2], result))
}

fn row(name: &str, native: f64, emulated: f64) {
    println!("{name:<10}{native:>9.1} ms{emulated:>9.1} ms{:>9.2}", emulated / native);
}

fn is_inside(x: i32, y: i32, side: i32) -> bool {
    let [mut re, mut im] = [x, y].map(|at| 1.5 * (side / 2 - at) as f32 / (side / 2) as f32);
    (0..200).all(|_| {
        (re, im) = (re * re - im * im - 0.8, (re + re) * im + 0.156);
        re * re + im * im <= 1000.0
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scale: u8 = std::env::args().nth(1).map_or(Ok(1), |scale| scale.parse())?;
    if !(1..=20).contains(&scale) {
        return Err("the scale is from 1 to 20".into());
    }
    deviceemu::install()?;
    let ctx = CudaContext::new(0)?;
    let (stream, module) =
        (ctx.default_stream(), ctx.load_module(Ptx::from_src(include_str!("../tests/kernels/classic.ptx")))?);
    let (n, blocks) =
        (i32::from(scale) << 24, LaunchConfig { grid_dim: (64, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 });
    let mut bytes = vec![0; n as usize];
    Xoshiro256PlusPlus::seed_from_u64(1).fill_bytes(&mut bytes);
    println!("{:<10}{:>12}{:>12}{:>9}", "job", "native", "emulated", "ratio");

    let (kernel, data) = (module.load_function("histogram")?, stream.clone_htod(&bytes)?);
    let native = time(|| {
        let mut counts = vec![0u32; 256];
        black_box(&bytes).iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        Ok(counts)
    })?;
    let emulated = time(|| {
        let mut counts = stream.alloc_zeros::<u32>(256)?;
        // SAFETY: the arguments match the kernel's, here and below.
        unsafe { stream.launch_builder(&kernel).arg(&data).arg(&n).arg(&mut counts).launch(blocks) }?;
        stream.clone_dtoh(&counts)
    })?;
    assert_eq!(emulated.1, native.1);
    row("histogram", native.0, emulated.0);

    // Small whole numbers, so that every block's sum is exact.
    let [a, b] = [0, 1].map(|bit| bytes.iter().map(|byte| f32::from(byte >> bit & 1)).collect::<Vec<_>>());
    let (kernel, on_device) = (module.load_function("dot")?, [stream.clone_htod(&a)?, stream.clone_htod(&b)?]);
    let native = time(|| Ok(black_box(&a).iter().zip(&b).map(|(x, y)| f64::from(x * y)).sum::<f64>()))?;
    let emulated = time(|| {
        let mut shares = stream.alloc_zeros::<f32>(64)?;
        // SAFETY: as above.
        unsafe {
            stream.launch_builder(&kernel).arg(&on_device[0]).arg(&on_device[1]).arg(&n).arg(&mut shares).launch(blocks)
        }?;
        Ok(stream.clone_dtoh(&shares)?.into_iter().map(f64::from).sum::<f64>())
    })?;
    assert_eq!(emulated.1, native.1);
    row("dot", native.0, emulated.0);

    let side = (1000.0 * f64::from(scale).sqrt()) as i32;
    let (kernel, tiles) = (module.load_function("julia")?, (side as u32).div_ceil(16));
    let tiles = LaunchConfig { grid_dim: (tiles, tiles, 1), block_dim: (16, 16, 1), shared_mem_bytes: 0 };
    let native = time(|| {
        Ok((0..side * side).map(|at| is_inside(at % side, at / side, black_box(side)).into()).collect::<Vec<u32>>())
    })?;
    let emulated = time(|| {
        let mut inside = stream.alloc_zeros::<u32>((side * side) as usize)?;
        // SAFETY: as above.
        unsafe { stream.launch_builder(&kernel).arg(&mut inside).arg(&side).launch(tiles) }?;
        stream.clone_dtoh(&inside)
    })?;
    assert!(emulated.1 == native.1, "the pictures differ");
    row("Julia", native.0, emulated.0);
    Ok(())
}

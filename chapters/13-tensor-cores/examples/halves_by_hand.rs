use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};
use half::f16;

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    if ctx.compute_capability()? < (8, 0) {
        println!("Not run: it needs compute capability 8.0 or later");
        return Ok(());
    }
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::TENSOR_CORES, "tensor_plain")?;

    // A is one row of eight 1s. Column j of B has eight times the value j / 4.
    let (m, n, k): (i32, i32, i32) = (1, 8, 8);
    let bits = |value: f32| f16::from_f32(value).to_bits();
    let a = stream.clone_htod(&[bits(1.0); 8])?;
    let columns = (0..n).flat_map(|j| [bits(j as f32 / 4.0); 8]);
    let b = stream.clone_htod(&Vec::from_iter(columns))?;
    let mut c = stream.alloc_zeros::<u16>((m * n) as usize)?;

    let config = LaunchConfig {
        grid_dim: ((m as u32).div_ceil(64) * (n as u32 / 8), 1, 1),
        block_dim: (128, 1, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&a).arg(&b).arg(&mut c).arg(&m).arg(&n).arg(&k);
    // SAFETY: `a` holds m × k halves, `b` n × k and `c` m × n. Both n and k are multiples of 8.
    unsafe { launch.launch(config) }?;

    let c = stream.clone_dtoh(&c)?;
    let c = Vec::from_iter(c.into_iter().map(|bits| f16::from_bits(bits).to_f32()));
    println!("{c:?}");
    assert_eq!(c, [0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0]);
    Ok(())
}

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::MATMUL, "matmul_uncoalesced")?;

    let (m, n, k): (i32, i32, i32) = (2, 2, 3);
    let a = stream.clone_htod(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let b = stream.clone_htod(&[1.0f32, 0.0, 10.0, 1.0, 100.0, 1.0])?;
    let mut c = stream.alloc_zeros::<f32>((m * n) as usize)?;

    let config = LaunchConfig {
        grid_dim: ((n as u32).div_ceil(32), (m as u32).div_ceil(32), 1),
        block_dim: (32, 32, 1),
        shared_mem_bytes: 0,
    };
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&a).arg(&b).arg(&mut c).arg(&m).arg(&n).arg(&k);
    // SAFETY: `a` holds m × k floats, `b` holds k × n, and `c` holds m × n.
    unsafe { launch.launch(config) }?;

    let c = stream.clone_dtoh(&c)?;
    for row in c.chunks(n as usize) {
        println!("{row:?}");
    }
    assert_eq!(c, [321.0, 5.0, 654.0, 11.0]);
    Ok(())
}

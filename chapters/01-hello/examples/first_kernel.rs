use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::LaunchConfig;
use cudarc::nvrtc::Ptx;

fn main() -> Result<()> {
    println!("Hello from the CPU");

    let ctx = Device::open(Choice::Auto)?.ctx;
    let module = ctx.load_module(Ptx::from_src(book_kernels::HELLO))?;
    let kernel = module.load_function("greet")?;

    let stream = ctx.default_stream();
    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (8, 1, 1),
        shared_mem_bytes: 0,
    };
    // SAFETY: `greet` takes no arguments and touches no memory.
    unsafe { stream.launch_builder(&kernel).launch(config) }?;
    stream.synchronize()?;
    Ok(())
}

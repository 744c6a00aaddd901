use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::var_os("USE_GPU").is_none() {
        deviceemu::install()?;
    }
    let ctx = CudaContext::new(0)?;
    let module = ctx.load_module(Ptx::from_file("double.ptx"))?;
    let kernel = module.load_function("double_each")?;

    let stream = ctx.default_stream();
    let mut values = stream.clone_htod(&[1.0f32, 2.0, 3.0])?;
    let n = values.len() as i32;
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&mut values).arg(&n);
    // SAFETY: the arguments match the kernel's, and `values` has `n` elements.
    unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;

    // This copy waits for the kernel, so a finding makes it fail.
    assert_eq!(stream.clone_dtoh(&values)?, [2.0, 4.0, 6.0]);
    Ok(())
}

#[test]
fn doubles() {
    main().unwrap();
}

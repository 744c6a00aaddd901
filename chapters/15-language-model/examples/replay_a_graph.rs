use anyhow::Result;
use book_lab::{Choice, Device};
use chapter_15_language_model::{capture, untracked_stream};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let device = Device::open(Choice::Auto)?;
    // SAFETY: this program uses no other stream.
    let stream = unsafe { untracked_stream(&device.ctx) }?;
    let add_to = book_lab::kernel(stream.context(), book_kernels::GPT, "add_to")?;
    let mut total = stream.alloc_zeros::<f32>(1)?;
    let mut step = stream.alloc_zeros::<f32>(1)?;

    let graph = capture(&stream, || {
        for _ in 0..100 {
            let mut launch = stream.launch_builder(&add_to);
            launch.arg(&mut total).arg(&step).arg(&1i32);
            // SAFETY: each buffer holds one float, and outlives the graph.
            unsafe { launch.launch(LaunchConfig::for_num_elems(1)) }?;
        }
        Ok(())
    })?;
    println!("after capturing: {:?}", stream.clone_dtoh(&total)?);

    for value in [1.0, 20.0] {
        stream.memcpy_htod(&[value], &mut step)?;
        graph.launch()?;
        println!("after a step of {value}: {:?}", stream.clone_dtoh(&total)?);
    }
    assert_eq!(stream.clone_dtoh(&total)?, [2100.0]);
    Ok(())
}

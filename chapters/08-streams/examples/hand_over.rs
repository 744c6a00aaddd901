//! One stream uploads, another computes, and an event puts them in order.
//! With `--no-wait` the event is ignored, for the emulator to catch.

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

fn main() -> Result<()> {
    let wait = !std::env::args().any(|arg| arg == "--no-wait");
    let ctx = Device::open(if wait { Choice::Auto } else { Choice::Emu })?.ctx;
    let kernel = book_lab::kernel(&ctx, book_kernels::STREAMS, "three_point_mean")?;
    // SAFETY: the streams share only `input`, and the event below orders their uses of it.
    unsafe { ctx.disable_event_tracking() };
    let (copier, computer) = (ctx.new_stream()?, ctx.new_stream()?);

    let values = chapter_08_streams::copies::pin(&ctx, &[3, 6, 9, 12, 15, 18])?;
    let mut input = copier.alloc_zeros::<u32>(6)?;
    let mut means = computer.alloc_zeros::<u32>(4)?;
    ctx.synchronize()?;

    copier.memcpy_htod(&values, &mut input)?;
    let uploaded = copier.record_event(None)?;
    if wait {
        // This returns at once. It is the stream that waits, and not the host.
        computer.wait(&uploaded)?;
    }
    let mut launch = computer.launch_builder(&kernel);
    launch.arg(&input).arg(&input).arg(&4usize).arg(&mut means);
    // SAFETY: the arguments match the kernel's: four means, from six values.
    unsafe { launch.launch(LaunchConfig::for_num_elems(4)) }?;
    ctx.synchronize()?;

    let means = computer.clone_dtoh(&means)?;
    println!("The means are {means:?}");
    assert_eq!(means, [6, 9, 12, 15]);
    Ok(())
}

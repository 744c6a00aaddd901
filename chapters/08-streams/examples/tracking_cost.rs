//! What cudarc's event tracking adds to a very small launch.

use std::sync::Arc;

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

const LAUNCHES: u32 = 1000;

fn main() -> Result<()> {
    let device = Device::open(Choice::Auto)?;
    println!("Device: {}", device.name);
    time_launches(&device.ctx, "with tracking")?;
    // SAFETY: from here on, each buffer is used on one stream only.
    unsafe { device.ctx.disable_event_tracking() };
    time_launches(&device.ctx, "without")
}

fn time_launches(ctx: &Arc<CudaContext>, label: &str) -> Result<()> {
    let kernel = book_lab::kernel(ctx, book_kernels::STREAMS, "three_point_mean")?;
    let stream = ctx.new_stream()?;
    let (a, b) = (
        stream.clone_htod(&[1, 2, 3])?,
        stream.clone_htod(&[4, 6, 8])?,
    );
    let mut mean = stream.alloc_zeros::<u32>(1)?;
    let ((), time) = book_lab::time_wall_median(ctx, || {
        for _ in 0..LAUNCHES {
            let mut launch = stream.launch_builder(&kernel);
            launch.arg(&a).arg(&b).arg(&1usize).arg(&mut mean);
            // SAFETY: the arguments match the kernel's: one mean, from three values of each.
            unsafe { launch.launch(LaunchConfig::for_num_elems(1)) }?;
        }
        Ok(())
    })?;
    assert_eq!(stream.clone_dtoh(&mean)?, [4]);
    let each = time.ms * 1000.0 / f64::from(LAUNCHES);
    let remark = if time.emulated { ", emulated" } else { "" };
    println!("{label:13}  {each:5.2} µs a launch{remark}");
    Ok(())
}

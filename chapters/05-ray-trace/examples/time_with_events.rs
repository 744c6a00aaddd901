//! Times the same launch three times, by the host's clock and by events.

use std::time::Instant;

use anyhow::Result;
use book_lab::{Choice, Device};
use chapter_05_ray_trace::tracer::Tracer;
use chapter_05_ray_trace::{reference, scatter, Kernel};
use cudarc::driver::sys::CUevent_flags::CU_EVENT_DEFAULT;

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    println!("Device: {}", ctx.name()?);
    let size = (256, 256);
    let spheres = scatter(1, 400, size);
    let tracer = Tracer::new(&stream, Kernel::Global, &spheres, size, (16, 16))?;
    let mut pixels = stream.alloc_zeros::<u32>(256 * 256)?;

    // With `None` for its flags, cudarc makes an event that keeps no time.
    let start = ctx.new_event(Some(CU_EVENT_DEFAULT))?;
    let end = ctx.new_event(Some(CU_EVENT_DEFAULT))?;
    for run in 1..=3 {
        let clock = Instant::now();
        start.record(&stream)?;
        tracer.draw(&stream, &mut pixels)?;
        end.record(&stream)?;
        let queued = clock.elapsed().as_secs_f32() * 1000.0;

        // This waits until the device has reached `end`.
        let drawn = start.elapsed_ms(&end)?;
        println!("run {run}: queued in {queued:.3} ms, drawn in {drawn:.3} ms");
    }
    assert!(stream.clone_dtoh(&pixels)? == reference(&spheres, size));
    Ok(())
}

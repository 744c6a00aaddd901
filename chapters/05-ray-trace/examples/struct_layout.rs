//! Asks a kernel how it lays a struct out, and compares two Rust structs with its answer.

use std::mem::offset_of;

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{LaunchConfig, PushKernelArg};

#[repr(C)]
struct Wrong {
    power: f32,
    position: [f32; 4],
}

#[repr(C, align(16))]
struct Float4([f32; 4]);

#[repr(C)]
struct Right {
    power: f32,
    position: Float4,
}

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    let stream = ctx.default_stream();
    let kernel = book_lab::kernel(&ctx, book_kernels::RAY_TRACE, "light_layout")?;
    let mut layout = stream.alloc_zeros::<usize>(2)?;
    let config = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (1, 1, 1),
        shared_mem_bytes: 0,
    };
    // SAFETY: the kernel takes one array, and writes two values of 64 bits.
    unsafe {
        stream
            .launch_builder(&kernel)
            .arg(&mut layout)
            .launch(config)
    }?;

    let light = stream.clone_dtoh(&layout)?;
    let wrong = vec![size_of::<Wrong>(), offset_of!(Wrong, position)];
    let right = vec![size_of::<Right>(), offset_of!(Right, position)];
    for (name, layout) in [("Light", &light), ("Wrong", &wrong), ("Right", &right)] {
        println!("{name}: {} bytes, position at {}", layout[0], layout[1]);
    }
    assert!(light == right && light != wrong);
    Ok(())
}

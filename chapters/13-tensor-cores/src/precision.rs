//! What `f16`, `bf16` and `tf32` each keep of a float.

use anyhow::Result;
use book_kernels::TENSOR_CORES;
use book_lab::{json, same, Device, Report};
use cudarc::driver::{LaunchConfig, PushKernelArg};
use half::{bf16, f16};

const VALUES: [f32; 7] = [std::f32::consts::PI, 0.1, 257.0, 2049.0, 7e4, 1e-6, 1e-8];

/// A finite float as an `f16`, a `bf16` and a `tf32`.
pub fn reference(value: f32) -> [f32; 3] {
    // Add half of the last bit that is kept, and drop the 13 below it.
    let tf32 = f32::from_bits((value.to_bits() + (1 << 12)) >> 13 << 13);
    let (f16, bf16) = (f16::from_f32(value), bf16::from_f32(value));
    [f16.to_f32(), bf16.to_f32(), tf32]
}

pub fn lesson(device: &Device, report: &mut Report) -> Result<()> {
    let stream = device.ctx.default_stream();
    let kernel = book_lab::kernel(&device.ctx, TENSOR_CORES, "round_each")?;
    let values = stream.clone_htod(&VALUES)?;
    let mut rounded = stream.clone_htod(&[f32::NAN; 3 * VALUES.len()])?;
    let config = LaunchConfig {
        block_dim: (VALUES.len() as u32, 1, 1),
        ..LaunchConfig::for_num_elems(1)
    };
    let time = book_lab::time(&stream, || {
        let mut launch = stream.launch_builder(&kernel);
        // SAFETY: each thread has one value, and room for three results.
        unsafe { launch.arg(&values).arg(&mut rounded).launch(config) }?;
        Ok(())
    })?;
    let rounded = stream.clone_dtoh(&rounded)?;

    report.say("f32         f16            bf16           tf32")?;
    let mut rows = Vec::new();
    for (value, as_each) in VALUES.iter().zip(rounded.chunks(3)) {
        // As text, since JSON has no infinity.
        let [f32, f16, bf16, tf32] =
            [*value, as_each[0], as_each[1], as_each[2]].map(|float| format!("{float:?}"));
        report.say(format!("{f32:12}{f16:15}{bf16:15}{tf32}"))?;
        rows.push(json!({ "f32": f32, "f16": f16, "bf16": bf16, "tf32": tf32 }));
    }
    report.result("rounded", rows);
    let expected = VALUES.map(reference).concat();
    report.ran("round", time, same(&rounded, &expected));
    Ok(())
}

use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream, DeviceRepr, LaunchConfig, PushKernelArg};
use std::sync::Arc;

#[repr(C, align(8))]
pub struct Float2(pub [f32; 2]);

#[repr(C)]
pub struct Lamp {
    pub power: f32,
    pub place: Float2,
    pub glow: f32,
}

const _: () = assert!(size_of::<Lamp>() == 24);

// SAFETY: it is plain numbers, laid out as the kernel's `Lamp` is.
unsafe impl DeviceRepr for Lamp {}

pub fn layout(
    stream: &Arc<CudaStream>,
    shine: &CudaFunction,
    lamps: &[(f32, [f32; 2], f32)],
) -> Result<Vec<f32>> {
    let lamp = |&(power, place, glow)| Lamp {
        power,
        place: Float2(place),
        glow,
    };
    let lamps = stream.clone_htod(&lamps.iter().map(lamp).collect::<Vec<_>>())?;
    let n = lamps.len();
    let mut out = stream.alloc_zeros::<f32>(n)?;
    let mut launch = stream.launch_builder(shine);
    launch.arg(&lamps).arg(&n).arg(&mut out);
    // SAFETY: the kernel takes `n` lamps, `n`, and `n` floats, and guards its index.
    unsafe { launch.launch(LaunchConfig::for_num_elems(n as u32)) }?;
    Ok(stream.clone_dtoh(&out)?)
}

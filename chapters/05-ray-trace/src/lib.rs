//! Chapter 5: what does each pixel see, looking straight into a scene of spheres?
//!
//! The kernels are in `kernels/src/ray_trace.cu`.

pub mod tracer;

use book_lab::{random, Variant};
use cudarc::driver::DeviceRepr;

// ANCHOR: sphere
/// Lengths are in pixels, z grows towards the viewer, and colours go from 0 to 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    pub centre: [f32; 3],
    pub radius: f32,
    pub colour: [f32; 3],
}
const _: () = assert!(size_of::<Sphere>() == 28);

// SAFETY: it is seven floats, in the same order as the kernels' `Sphere`.
unsafe impl DeviceRepr for Sphere {}
// ANCHOR_END: sphere

/// `count` spheres, scattered over a picture of the given size.
pub fn scatter(seed: u64, count: usize, (width, height): (u32, u32)) -> Vec<Sphere> {
    let sphere = |random: &[f32]| Sphere {
        centre: [
            random[0] * width as f32,
            random[1] * height as f32,
            random[2] * 1000.0 - 500.0,
        ],
        radius: 20.0 + random[3] * 100.0,
        colour: [random[4], random[5], random[6]],
    };
    let random = random::floats(seed, 7 * count, 0.0..1.0);
    random.chunks(7).map(sphere).collect()
}

// ANCHOR: reference
/// Each pixel's colour as `0x00RRGGBB`, row by row.
pub fn reference(spheres: &[Sphere], (width, height): (u32, u32)) -> Vec<u32> {
    let row = |y| (0..width).map(move |x| trace(spheres, x as f32, y as f32));
    (0..height).flat_map(row).collect()
}

fn trace(spheres: &[Sphere], x: f32, y: f32) -> u32 {
    // The nearest hit so far, as (z, colour). Tuples compare by z first, and then by colour.
    let mut nearest = (f32::MIN, 0);
    for sphere in spheres {
        let (dx, dy) = (x - sphere.centre[0], y - sphere.centre[1]);
        let dz_squared = sphere.radius * sphere.radius - (dx * dx + dy * dy);
        if dz_squared > 0.0 {
            let dz = dz_squared.sqrt();
            let light = dz / sphere.radius * 255.0;
            let [red, green, blue] = sphere.colour.map(|part| (part * light) as u32);
            let hit = (sphere.centre[2] + dz, red << 16 | green << 8 | blue);
            if hit > nearest {
                nearest = hit;
            }
        }
    }
    nearest.1
}
// ANCHOR_END: reference

/// The kernels of `ray_trace.cu`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    Global,
    Constant,
    Tuned,
}

// ANCHOR: variants
/// The ladder. The first rung has no kernel: it is the reference.
pub const VARIANTS: &[Variant<Option<Kernel>>] = &[
    Variant::new("cpu", "three loops on one core", None),
    Variant::new("global", "spheres in global memory", Some(Kernel::Global)),
    Variant::new("constant", "in constant memory", Some(Kernel::Constant)),
    Variant::new("tuned", "a short list for each tile", Some(Kernel::Tuned)),
];
// ANCHOR_END: variants

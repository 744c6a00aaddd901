//! One `mma` on one tile, and what each lane holds afterwards.

use std::sync::Arc;

use anyhow::Result;
use book_kernels::TENSOR_CORES;
use book_lab::{same, Device, Report, Shape, Time};
use cudarc::driver::{CudaStream, LaunchConfig, PushKernelArg};

use crate::operands::{to_halves, Input};
use crate::reference;

/// A tile whose product names its own elements: row 12, column 5 comes to 125.
pub fn labelled_tile() -> Input {
    let (m, n, k) = (16, 8, 16);
    let (mut a, mut b) = (vec![0.0; m * k], vec![0.0; n * k]);
    for (row, terms) in a.chunks_mut(k).enumerate() {
        (terms[0], terms[k - 1]) = (row as f32, 1.0);
    }
    for (column, terms) in b.chunks_mut(k).enumerate() {
        (terms[0], terms[k - 1]) = (10.0, column as f32);
    }
    let shape = Shape { m, n, k };
    Input { a, b, shape }
}

/// Multiplies one tile of A by one of the transposed B, and returns each lane's four sums.
pub fn one_mma(stream: &Arc<CudaStream>, tile: &Input) -> Result<(Vec<f32>, Time)> {
    let kernel = book_lab::kernel(stream.context(), TENSOR_CORES, "one_mma")?;
    let a = stream.clone_htod(&to_halves(&tile.a, 16, 16, 16))?;
    let b = stream.clone_htod(&to_halves(&tile.b, 16, 8, 16))?;
    let mut held = stream.clone_htod(&[f32::NAN; 32 * 4])?;
    let one_warp = LaunchConfig {
        block_dim: (32, 1, 1),
        ..LaunchConfig::for_num_elems(1)
    };
    let time = book_lab::time(stream, || {
        let mut launch = stream.launch_builder(&kernel);
        // SAFETY: `a` is 16 × 16, `b` is 8 × 16, and `held` has four floats for each lane.
        unsafe { launch.arg(&a).arg(&b).arg(&mut held).launch(one_warp) }?;
        Ok(())
    })?;
    Ok((stream.clone_dtoh(&held)?, time))
}

/// The elements of a 16 × 8 tile of C, in the order that the lanes hold them.
pub fn by_lane(c: &[f64]) -> Vec<f32> {
    let held = |lane: usize| {
        let first = lane / 4 * 8 + lane % 4 * 2;
        [0, 1, 8 * 8, 8 * 8 + 1].map(|offset| c[first + offset] as f32)
    };
    (0..32).flat_map(held).collect()
}

pub fn lesson(device: &Device, report: &mut Report) -> Result<()> {
    let tile = labelled_tile();
    let (held, time) = one_mma(&device.ctx.default_stream(), &tile)?;
    report.say("Each element of C is 10 × its row + its column.\n")?;
    report.say("lane  sums[0]  sums[1]  sums[2]  sums[3]")?;
    for (lane, sums) in held.chunks(4).enumerate() {
        let sums = Vec::from_iter(sums.iter().map(|sum| format!("{sum:9}")));
        report.say(format!("{lane:4}{}", sums.concat()))?;
    }
    report.result("lanes", Vec::from_iter(held.chunks(4)));
    report.ran("one-mma", time, same(&held, &by_lane(&reference(&tile))));
    Ok(())
}

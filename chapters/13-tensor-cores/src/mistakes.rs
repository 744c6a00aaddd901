//! Three kernels that misuse asynchronous copies, for the emulator to find.

use anyhow::{ensure, Context, Result};
use book_kernels::TENSOR_MISTAKES;
use book_lab::{same, Device, Report};
use cudarc::driver::{LaunchConfig, PushKernelArg};

use crate::{needs, Method};

/// What `--mistake` calls each, and its kernel.
pub const MISTAKES: [(&str, &str); 3] = [
    ("no-wait", "no_wait"),
    ("early-refill", "early_refill"),
    ("wrong-phase", "wrong_phase"),
];

pub fn lesson(name: &str, device: &Device, report: &mut Report) -> Result<()> {
    ensure!(
        device.emulated,
        "these mistakes can hang a GPU: add --device emu"
    );
    needs::can_run(Method::Hopper, device).context("the three mistakes share one Hopper module")?;
    let found = MISTAKES.iter().find(|mistake| mistake.0 == name);
    let (_, kernel) = found.context("there is no such mistake")?;
    let kernel = book_lab::kernel(&device.ctx, TENSOR_MISTAKES, kernel)?;

    let (stream, rows) = (device.ctx.default_stream(), 2);
    let mut values = Vec::from_iter(0..64 * rows);
    let input = stream.clone_htod(&values)?;
    let mut output = stream.clone_htod(&vec![-1; values.len()])?;
    let config = LaunchConfig {
        block_dim: (64, 1, 1),
        ..LaunchConfig::for_num_elems(1)
    };
    let time = book_lab::time(&stream, || {
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&input).arg(&mut output).arg(&rows);
        // SAFETY: both arrays have `rows` rows of 64. The races are within shared memory.
        unsafe { launch.launch(config) }?;
        Ok(())
    })?;
    values.chunks_mut(64).for_each(<[i32]>::reverse);
    report.ran(name, time, same(&stream.clone_dtoh(&output)?, &values));
    Ok(())
}

//! What each kernel takes of an SM, and so how many of its blocks an SM can hold.

use anyhow::Result;
use book_lab::{json, Device, Report, Variant};
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;

use crate::multiplier::Multiplier;
use crate::{Method, Shape, VARIANTS};

/// Reports on each of our kernels, and returns their variants, for the ladder to time.
pub fn lesson(
    shape: Shape,
    device: &Device,
    report: &mut Report,
) -> Result<Vec<&'static Variant<Option<Method>>>> {
    let ctx = &device.ctx;
    let (mut variants, mut rows) = (Vec::new(), Vec::new());
    report.say("variant      threads  registers  local  shared  blocks  occupancy")?;
    for variant @ Variant { name, how, .. } in VARIANTS {
        let Some(method) = how.filter(|&method| method != Method::Cublas) else {
            continue;
        };
        let multiplier = Multiplier::new(ctx, method, shape)?;
        let (kernel, threads) = multiplier.kernel();
        // ANCHOR: ask
        let registers = kernel.num_regs()?;
        let local = kernel.local_size_bytes()?;
        let shared = kernel.shared_size_bytes()?;
        let blocks = kernel.occupancy_max_active_blocks_per_multiprocessor(threads, 0, None)?;
        let most = ctx.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
        let occupancy = f64::from(blocks * threads) / f64::from(most);
        // ANCHOR_END: ask
        report.say(format!(
            "{name:11}  {threads:7}  {registers:9}  {local:5}  {shared:6}  {blocks:6}  {:8.1}%",
            100.0 * occupancy
        ))?;
        rows.push(json!({
            "variant": name, "threads": threads, "registers": registers, "local_bytes": local,
            "shared_bytes": shared, "blocks": blocks, "occupancy": occupancy,
        }));
        variants.push(variant);
    }
    report.result("kernels", rows);
    report.say(device.default_size(
        "",
        "The emulator is never short of registers, so only a GPU's figures are real.\n",
    ))?;
    Ok(variants)
}

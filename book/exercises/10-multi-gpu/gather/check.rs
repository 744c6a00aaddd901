use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaSlice, CudaStream};
use deviceemu::finding::Region;
use std::sync::Arc;

use crate::{compare::same, evidence::Evidence, verdict::too_costly, HostLab};

pub type Answer = fn(&Arc<CudaStream>, &CudaFunction, &[CudaSlice<u32>]) -> Result<Vec<u32>>;

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let all = lab.devices(7, "add")?;
    for (devices, n) in [(1, 4), (2, 4), (3, 1), (7, 1025)] {
        lab.case(format!("{devices} part(s) of {n}"))?;
        let values = lab.words(devices * n, 1..=9999);
        let mut parts = Vec::new();
        for ((stream, _), part) in all.iter().zip(values.chunks(n)) {
            parts.push(stream.clone_htod(part)?);
        }
        let expected: Vec<u32> = (0..n)
            .map(|i| values[i..].iter().step_by(n).sum())
            .collect();
        let (found, evidence) = Evidence::of(|| answer(&all[0].0, &all[0].1, &parts))?;
        same("result", &found, &expected)?;
        // One part needs no adding.
        if devices > 1 {
            evidence.kernel_did_the_work(&values, &expected)?;
        }
        let is_far = |from: &Region| matches!(from, Region::Global { device: 1.., .. });
        if evidence.downloads().any(|(_, from, _)| is_far(from)) {
            return too_costly(
                "a part was downloaded to the host on its way. Copy it straight from its own \
                 device to device 0.",
            );
        }
    }
    Ok(())
}

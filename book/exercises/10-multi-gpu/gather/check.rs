use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaSlice, CudaStream};
use std::sync::Arc;

use crate::{compare::same, counts::kernel_ran, Lab};

pub type Answer = fn(&Arc<CudaStream>, &CudaFunction, &[CudaSlice<u32>]) -> Result<Vec<u32>>;

pub fn check(lab: &mut Lab, answer: Answer) -> Result<()> {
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
        same("result", &answer(&all[0].0, &all[0].1, &parts)?, &expected)?;
        kernel_ran(devices - 1)?;
    }
    Ok(())
}

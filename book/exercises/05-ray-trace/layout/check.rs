use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream};
use std::sync::Arc;

use crate::{compare::same, evidence::Evidence, HostLab};

pub type Answer = fn(&Arc<CudaStream>, &CudaFunction, &[(f32, [f32; 2], f32)]) -> Result<Vec<f32>>;

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("shine")?;
    for n in [3, 1, 100, 1023, 1024] {
        lab.case(format!("{n} lamps"))?;
        let fields = lab.floats(4 * n, 1..=999);
        let lamps: Vec<_> = fields
            .chunks(4)
            .map(|f| (f[0], [f[1], f[2]], f[3]))
            .collect();
        let shine = |&(power, [x, y], glow): &(f32, [f32; 2], f32)| power * (x - y) + glow;
        let expected: Vec<f32> = lamps.iter().map(shine).collect();
        let (found, evidence) = Evidence::of(|| answer(&lab.stream, &kernel, &lamps))?;
        same("result", &found, &expected)?;
        let powers: Vec<f32> = lamps.iter().map(|lamp| lamp.0).collect();
        evidence.kernel_did_the_work(&powers, &expected)?;
    }
    Ok(())
}

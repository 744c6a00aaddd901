use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream};
use std::sync::Arc;

use crate::{compare::same, evidence::Evidence, HostLab};

pub type Answer = fn(&Arc<CudaStream>, &CudaFunction, &[f32]) -> Result<Vec<f32>>;

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("cube")?;
    for n in [4, 1, 33, 100, 1023, 1024] {
        lab.case(format!("{n} values"))?;
        let x = lab.floats(n, 1..=200);
        let cubes: Vec<f32> = x.iter().map(|x| x * x * x).collect();
        let (found, evidence) = Evidence::of(|| answer(&lab.stream, &kernel, &x))?;
        same("result", &found, &cubes)?;
        evidence.kernel_did_the_work(&x, &cubes)?;
    }
    Ok(())
}

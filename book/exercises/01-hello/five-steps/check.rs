use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream};
use std::sync::Arc;

use crate::{compare::same, counts::kernel_ran, Lab};

pub type Answer = fn(&Arc<CudaStream>, &CudaFunction, &[f32]) -> Result<Vec<f32>>;

pub fn check(lab: &mut Lab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("cube")?;
    for n in [4, 1, 33, 100, 1024] {
        lab.case(format!("{n} values"))?;
        let x = lab.floats(n, 1..=200);
        let cubes: Vec<f32> = x.iter().map(|x| x * x * x).collect();
        same("result", &answer(&lab.stream, &kernel, &x)?, &cubes)?;
        kernel_ran(1)?;
    }
    Ok(())
}

use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream};
use std::sync::Arc;

use crate::{compare::same_value, counts::kernel_ran, Lab};

pub type Answer = fn(&Arc<CudaStream>, &CudaFunction, &[f32]) -> Result<f32>;

pub fn check(lab: &mut Lab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("sum")?;
    for n in [64, 1, 2, 32, 256, 1024] {
        lab.case(format!("{n} values"))?;
        let x = lab.floats(n, 1..=999);
        same_value("The sum", answer(&lab.stream, &kernel, &x)?, x.iter().sum())?;
        kernel_ran(1)?;
    }
    Ok(())
}

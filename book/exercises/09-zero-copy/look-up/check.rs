use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream, PinnedHostSlice};
use std::sync::Arc;

use crate::{compare::same, counts::kernel_ran, Lab};

pub type Answer =
    fn(&Arc<CudaStream>, &CudaFunction, &mut PinnedHostSlice<u32>, &[u32]) -> Result<Vec<u32>>;

pub fn check(lab: &mut Lab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("look_up")?;
    let len = lab.ctx.mem_get_info()?.1 / size_of::<u32>() + 1000;
    let values = lab.words(len, 0..=999_999);
    let mut table = lab.pin(&values)?;
    for n in [4, 1, 1024, 1025, 5003] {
        lab.case(format!("{n} picks from a table of {len}"))?;
        let picks = lab.words(n, 0..=len as u32 - 1);
        let expected: Vec<u32> = picks.iter().map(|&pick| values[pick as usize]).collect();
        same(
            "result",
            &answer(&lab.stream, &kernel, &mut table, &picks)?,
            &expected,
        )?;
        kernel_ran(1)?;
    }
    Ok(())
}

use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream, PinnedHostSlice};
use deviceemu::AccessKind;
use std::{collections::HashSet, sync::Arc};

use crate::{compare::same, evidence::Evidence, verdict::too_costly, HostLab};

pub type Answer =
    fn(&Arc<CudaStream>, &CudaFunction, &mut PinnedHostSlice<u32>, &[u32]) -> Result<Vec<u32>>;

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("look_up")?;
    let len = lab.ctx.mem_get_info()?.1 / size_of::<u32>() + 1000;
    let values = lab.words(len, 0..=999_999);
    let mut table = lab.pin(&values)?;
    for n in [4, 1, 1024, 1025, 5003] {
        lab.case(format!("{n} picks from a table of {len}"))?;
        let mut picks = lab.words(n, 0..=len as u32 - 1);
        (picks[0], picks[n - 1]) = (0, len as u32 - 1);
        let expected: Vec<u32> = picks.iter().map(|&pick| values[pick as usize]).collect();
        let (found, evidence) = Evidence::of(|| answer(&lab.stream, &kernel, &mut table, &picks))?;
        same("result", &found, &expected)?;
        evidence.kernel_did_the_work(&[], &expected)?;
        // A pick that comes twice need be fetched only once.
        let different = HashSet::<u32>::from_iter(picks).len();
        if evidence.values_in_mapped(AccessKind::Load, table.num_bytes()) < different {
            return too_costly(
                "the kernel read a copy, and not the table itself. Give it the table's address \
                 on the device.",
            );
        }
    }
    Ok(())
}

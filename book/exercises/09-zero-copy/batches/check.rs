use anyhow::Result;
use cudarc::driver::{sys, CudaFunction, CudaStream, PinnedHostSlice};
use deviceemu::AccessKind;

use crate::{
    compare::{same, Poison},
    evidence::Evidence,
    verdict::too_costly,
    HostLab,
};

type Mapped<'a> = (&'a mut PinnedHostSlice<u32>, u64);
pub type Answer = fn(&CudaStream, &CudaFunction, Mapped, &[Vec<u32>]) -> Result<Vec<u32>>;

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("triple")?;
    let mut memory = lab.pin(&[u32::POISON; 1100])?;
    let mut address = 0;
    // SAFETY: the allocation is live and mapped.
    unsafe { sys::cuMemHostGetDevicePointer_v2(&mut address, memory.as_mut_ptr()?.cast(), 0) }
        .result()?;
    for lengths in [&[4][..], &[4, 4, 4], &[], &[1100, 1, 1025, 33]] {
        lab.case(format!("batches of {lengths:?}"))?;
        let batches: Vec<_> = lengths.iter().map(|&n| lab.words(n, 1..=9999)).collect();
        let called =
            Evidence::of(|| answer(&lab.stream, &kernel, (&mut memory, address), &batches));
        lab.ctx.synchronize()?;
        let (found, evidence) = called?;
        let values = batches.concat();
        let tripled: Vec<u32> = values.iter().map(|x| 3 * x).collect();
        same("result", &found, &tripled)?;
        evidence.kernel_did_the_work(&values, &tripled)?;
        if evidence.values_in_mapped(AccessKind::Store, memory.num_bytes()) < values.len() {
            return too_costly(
                "the kernel worked on a copy. Give it `address`, so that it works in the mapped \
                 memory itself.",
            );
        }
    }
    Ok(())
}

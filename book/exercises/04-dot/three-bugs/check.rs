use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaStream};
use deviceemu::AccessKind;
use std::sync::Arc;

use crate::{compare::same_value, evidence::Evidence, verdict::too_costly, HostLab};

pub type Answer = fn(&Arc<CudaStream>, &CudaFunction, &[f32]) -> Result<f32>;

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let kernel = lab.kernel("sum")?;
    for n in [64, 1, 2, 32, 256] {
        lab.case(format!("{n} values"))?;
        let x = lab.floats(n, -999..=999);
        same_value("The sum", answer(&lab.stream, &kernel, &x)?, x.iter().sum())?;
    }
    // The limits are for this last case. A kernel that never ends has been stopped by now, before
    // it could leave a long trace.
    lab.case("1024 values")?;
    let x = lab.floats(1024, 1..=999);
    let (found, evidence) = Evidence::of(|| answer(&lab.stream, &kernel, &x))?;
    same_value("The sum", found, x.iter().sum())?;
    // A kernel that ends with atomics never stores the sum itself.
    let has_atomics = evidence.accesses(AccessKind::Atomic).next().is_some();
    let stored = if has_atomics { &[][..] } else { &[found] };
    let work = evidence.workload();
    lab.sharing.judge(&work)?;
    evidence.kernel_did_the_work(&[], stored)?;
    if work.inputs < 1024 || work.threads < 1024 / 4 {
        return too_costly(format!(
            "the threads are not sharing the work.\nThe launch had {} thread(s), which loaded {} \
             of the values. Keep a thread for each value.",
            work.threads, work.inputs
        ));
    }
    Ok(())
}

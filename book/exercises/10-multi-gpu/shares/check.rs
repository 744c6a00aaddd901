use anyhow::Result;

use crate::{compare::same_value, evidence::Evidence, host::Worker, verdict::too_costly, HostLab};

pub type Answer = fn(&[Worker], &[u32]) -> Result<u64>;

pub fn check(lab: &mut HostLab, answer: Answer) -> Result<()> {
    let all = lab.devices(7, "sum")?;
    for n in [84, 83, 10, 2, 1, 0, 9001] {
        for devices in [2, 1, 3, 7] {
            lab.case(format!("{n} values on {devices} device(s)"))?;
            let values = lab.words(n, 1..=u32::MAX);
            let sum = values.iter().map(|&x| u64::from(x)).sum();
            let (found, evidence) = Evidence::of(|| answer(&all[..devices], &values))?;
            same_value("The sum", found, sum)?;
            evidence.kernel_did_the_work(&values, &[])?;
            let fair = n.div_ceil(devices);
            let shares = evidence.loads_by(|work| work.device as u64);
            if let Some((device, share)) = shares.into_iter().find(|&(_, share)| share > fair) {
                return too_costly(format!(
                    "the shares are not fair.\nDevice {device} added up {share} values, and {fair} \
                     would do."
                ));
            }
            if devices > 1 {
                evidence.queued_before_waiting(|work| work.copy.is_none())?;
            }
        }
    }
    Ok(())
}

//! Tries an answer beside the reference kernel, case by case.

use anyhow::Result;
use book_plan::Plan;
use book_verdict::{Limit, Message};
use deviceemu_core::profile::Profile;

use super::compare;
use super::trial::{Purpose, Trial};
use crate::counts::Launch;
use crate::inputs::Inputs;
use crate::sharing::Sharing;
use crate::verdict::{fail, News, Tell};
use crate::{limits, Program};

/// A launch of so few threads has no work to share.
const A_WARP: u64 = 32;

/// Tries the answer in every case, and holds the last to the limits. A fault of the kind `reference`
/// is the teacher's.
pub fn judge(
    plan: &Plan,
    reference: &Program,
    answer: &Program,
    limits: &[Limit],
    seed: u64,
    tell: Tell,
) -> Result<()> {
    let mut inputs = Inputs::new(seed);
    let mut profile = Profile::default();
    for (number, case) in (1..).zip(&plan.cases) {
        tell(News::Message(Message::Case(case.title.clone())));
        let trial = Trial {
            kernel: &plan.kernel,
            case,
            inputs: inputs.arguments(case),
        };
        let standard = Standard::of(reference, &trial, number == plan.cases.len())
            .or_else(|error| fail("reference", error.to_string()))?;

        let run = answer.run(&trial, Purpose::Results)?;
        tell(News::Printed(&run.outcome.printed));
        for finding in &run.outcome.findings {
            let text = finding.render(finding.mistake.kind().severity(), false);
            tell(News::Printed(format!("\n{text}\n").as_bytes()));
            tell(News::Finding(finding));
        }
        run.is_clean()?;
        for ((array, found), right) in case.arguments.iter().zip(&run.values).zip(&standard.values)
        {
            compare::same(array, plan.tolerance, found, right)?;
        }
        if let Some(sharing) = standard.sharing {
            sharing.judge(&answer.run(&trial, Purpose::Workload)?.workload)?;
        }
        profile = run.outcome.profile;
    }
    limits::hold(limits, &[Launch(profile)], tell)
}

/// What the reference kernel asks of an answer in one case.
struct Standard {
    values: Vec<Vec<u64>>,
    /// Only for the last case, and for any other in which the reference keeps every thread busy.
    sharing: Option<Sharing>,
}

impl Standard {
    fn of(reference: &Program, trial: &Trial, is_last: bool) -> Result<Self> {
        reference.run(trial, Purpose::Blank)?.is_clean()?;
        let run = reference.run(trial, Purpose::Workload)?;
        run.is_clean()?;
        let (work, mut sharing) = (run.workload, Sharing::default());
        let working = work.by_thread().filter(|(_, moved)| moved.global > 0);
        let is_full = working.count() as u64 == work.threads;
        let applies = work.threads > A_WARP && (is_last || is_full);
        sharing.allow(&work);
        if applies && is_last {
            // Or else a reference that leaves all to one thread would let every answer do so.
            let Sharing {
                busiest, repeats, ..
            } = Sharing::default();
            Sharing {
                busiest,
                repeats,
                ..sharing
            }
            .judge(&work)?;
        }
        Ok(Self {
            values: run.values,
            sharing: applies.then_some(sharing),
        })
    }
}

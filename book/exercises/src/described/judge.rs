//! Tries an answer beside the reference kernel, case by case.

use anyhow::Result;
use book_plan::Plan;
use deviceemu_core::finding::Finding;
use deviceemu_core::profile::Profile;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::compare;
use super::program::{Program, Purpose, Trial};
use crate::sharing::Sharing;
use crate::verdict::fail;

/// A launch of so few threads has no work to share.
const A_WARP: u64 = 32;

/// What there is to tell a student on the way.
pub enum News<'a> {
    /// A case begins.
    Case(&'a str),
    /// The answer printed this.
    Printed(&'a [u8]),
    /// The emulator found this in the answer.
    Finding(&'a Finding),
}

/// Gives the answer's profile in the last case. A fault of the kind `reference` is the teacher's.
pub fn judge(
    plan: &Plan,
    reference: &Program,
    answer: &Program,
    seed: u64,
    tell: &mut dyn FnMut(News),
) -> Result<Profile> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut profile = Profile::default();
    for (number, case) in (1..).zip(&plan.cases) {
        tell(News::Case(&case.title));
        let inputs = (case.arguments.iter()).map(|each| each.make(&mut || generator.random()));
        let trial = Trial {
            kernel: &plan.kernel,
            case,
            inputs: inputs.collect(),
        };
        let standard = Standard::of(reference, &trial, number == plan.cases.len())
            .or_else(|error| fail("reference", error.to_string()))?;

        let run = answer.run(&trial, Purpose::Results)?;
        tell(News::Printed(&run.outcome.printed));
        (run.outcome.findings.iter()).for_each(|finding| tell(News::Finding(finding)));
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
    Ok(profile)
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

//! Running what a kernel has launched.
//!
//! Children run when their parent has ended, in the order that it asked for them, each with all its
//! descendants before the next. Tail launches come last. That is one of the orders that CUDA allows,
//! since a parent cannot wait for a child. A program that counts on it has a race, which is reported.

use super::generation::Generation;
use super::launch::Launch;
use crate::check::{Footprint, ParentAccesses};
use crate::exec::{Child, ChildWork, Options, Outcome, CHILD_STEPS};
use crate::finding::{Finding, LaunchMistake, Severity};
use crate::launch_info::Lineage;

/// The launches, copies and memsets that a kernel has asked for, and that have yet to run.
#[must_use = "a launch is not complete until its children have run"]
pub struct Children {
    first: Generation,
    // As in the parent's options.
    tolerates_faults: bool,
    footprints: bool,
    budget: u64,
    most_output: usize,
}

impl Children {
    pub(super) fn new(
        parent: &Launch,
        queued: Vec<Child>,
        accesses: ParentAccesses,
        options: &Options,
    ) -> Self {
        let Options {
            tolerates_faults,
            footprints,
            budget,
            most_output,
            ..
        } = *options;
        Self {
            first: Generation::new(parent.clone(), queued, accesses),
            tolerates_faults,
            footprints,
            budget,
            most_output,
        }
    }

    /// Runs them and all their descendants, until one fails, and adds what they did to their
    /// parent's `outcome`. `run` is to call [`Launch::run_parent`] on each kernel that it is given.
    pub fn run(
        self,
        mut outcome: Outcome,
        run: &mut dyn FnMut(&Launch) -> (Outcome, Self),
    ) -> Outcome {
        let (mut queued, mut count) = (self.first.queue.len(), 0);
        let mut stack = vec![self.first];
        while let Some(mut generation) = stack.pop() {
            let is_error = |finding: &Finding| finding.mistake.kind().severity() == Severity::Error;
            let has_failed = outcome.failure.is_some()
                || !self.tolerates_faults && outcome.findings.iter().any(is_error);
            outcome.completed &= !has_failed || queued == 0;
            let Some(Child { work, site, order }) =
                generation.queue.pop_front().filter(|_| outcome.completed)
            else {
                match stack.last_mut() {
                    Some(above) => above.note(generation.take_touched()),
                    None if self.footprints => outcome.footprints.extend(generation.take_touched()),
                    None => {}
                }
                continue;
            };
            let (mut launch, is_tail) = (generation.parent.clone(), order.is_tail());
            generation.begin(order);
            stack.push(generation);
            (queued, count) = (queued - 1, count + 1);
            let place = |launch: &Launch| launch.kernel().program.sites.place(site);
            if count > self.budget / CHILD_STEPS {
                outcome.completed = false;
                add(
                    &mut outcome,
                    finding(
                        &launch,
                        LaunchMistake::Endless {
                            place: place(&launch),
                            count,
                        },
                    ),
                );
                continue;
            }
            let (mut touched, mut next) = (Vec::new(), None);
            match work {
                ChildWork::Launch {
                    kernel,
                    shape,
                    parameters,
                } => {
                    let lineage = Lineage {
                        number: count,
                        depth: stack.len() as u64,
                    };
                    launch = launch.child(kernel, shape, parameters, lineage);
                    let (own, children) = run(&launch);
                    (touched, next) = (
                        merge(&mut outcome, own, self.most_output),
                        Some(children.first),
                    );
                }
                ChildWork::Copy { to, from } => {
                    to.copy_from(&from);
                    touched.extend([Footprint::written(&to), Footprint::read(&from)]);
                }
                ChildWork::Fill { to, byte } => {
                    to.fill(&[byte]);
                    touched.push(Footprint::written(&to));
                }
            }
            // A kernel with fences and flags may have put itself in order with the others.
            let may_race = next.is_none() || !launch.kernel().needs.synchronisation.flags;
            for one in touched.iter_mut().filter(|_| may_race) {
                one.place.get_or_insert_with(|| place(&launch));
                if let Some(race) = stack
                    .iter()
                    .rev()
                    .find_map(|generation| generation.race(one))
                {
                    add(&mut outcome, finding(&launch, race));
                }
            }
            queued += next.as_ref().map_or(0, |next| next.queue.len());
            let last = stack.len() - 1;
            stack[last].note(touched);
            match next {
                Some(next) if is_tail => stack[last].hand_over(next),
                next => stack.extend(next),
            }
        }
        outcome
    }
}

fn finding(launch: &Launch, mistake: LaunchMistake) -> Finding {
    Finding {
        host_line: None,
        kernel: Some(launch.kernel().name().into()),
        mistake: mistake.into(),
        count: 1,
    }
}

/// A mistake that many children make is reported once.
fn add(outcome: &mut Outcome, new: Finding) {
    let identity = new.mistake.identity();
    match outcome
        .findings
        .iter_mut()
        .find(|known| known.mistake.identity() == identity)
    {
        Some(known) => known.count += new.count,
        None => outcome.findings.push(new),
    }
}

/// Adds a `child`'s outcome to `all`, but for what it touched, which is returned.
fn merge(all: &mut Outcome, child: Outcome, most_output: usize) -> Vec<Footprint> {
    child
        .findings
        .into_iter()
        .for_each(|finding| add(all, finding));
    for allocation in child.leftovers {
        if all
            .leftovers
            .iter()
            .all(|known| known.base != allocation.base)
        {
            all.leftovers.push(allocation);
        }
    }
    all.failure = all.failure.take().or(child.failure);
    all.completed &= child.completed;
    all.printed_bytes += child.printed_bytes;
    if all.printed.len() < most_output {
        all.printed.extend(child.printed);
    }
    all.assertions.extend(child.assertions);
    all.profile.merge(&child.profile);
    Footprint::merged(child.footprints)
}

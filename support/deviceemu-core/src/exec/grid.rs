//! A launch in progress, and what it leaves behind.

use super::child::Child;
use super::schedule;
use super::worker::{GridProgress, Output, Worker};
use crate::check::{left_in, Checker, Footprint, GridChecks, ParentAccesses};
use crate::finding::{Failure, Finding, Findings};
use crate::launch_info::LaunchInfo;
use crate::limits::{DEFAULT_HEAP_BYTES, DEFAULT_PENDING_LAUNCHES};
use crate::memory::{Allocation, Origin, Owner};
use crate::profile::{Profile, Profiler, Tracer};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

/// How to run a launch. The default has the checks on, and counts nothing.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Options<'a> {
    /// Whether to look for races, unwritten values and divergence. With the checks on, an access
    /// to a bad address is left out, and the kernel goes on for a little; with them off, that stops it.
    pub checks: bool,
    /// Whether, with the checks on, it goes on to its end after a bad address.
    pub tolerates_faults: bool,
    /// Whether to warn of the instruction that first makes a NaN. It needs the checks, and is slow.
    pub nans: bool,
    /// Whether the caller asks [`downloaded`](crate::downloaded) about all that it reads back. If
    /// not, every unwritten value that the kernel leaves in global memory is taken for a result.
    pub checks_downloads: bool,
    /// How many steps may pass with no block finishing before that is a hang. An arithmetic
    /// instruction of a warp is 1 step, and an access to memory or a barrier 32.
    pub budget: u64,
    /// Whether to fill [`Outcome::profile`].
    pub profile: bool,
    /// Takes every access, barrier and finished warp, in the same order on every run.
    pub tracer: Option<&'a Tracer<'a>>,
    /// Whether to fill [`Outcome::footprints`], which needs the checks.
    pub footprints: bool,
    /// The devices whose memory the kernel may use, which must include its own.
    pub devices: &'a [usize],
    /// The same, for memory from a device's pool, which peer access does not open.
    pub pools: &'a [usize],
    /// How many bytes of what it prints are kept, on each core. The rest is only counted.
    pub most_output: usize,
    /// Whose heap its `malloc` draws on.
    pub owner: Owner,
    /// The bytes of that heap.
    pub heap_bytes: u64,
    /// How many launches from kernels can be unfinished at once. Any more are refused.
    pub pending_launches: u64,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            checks: true,
            tolerates_faults: false,
            nans: false,
            checks_downloads: false,
            budget: 2 << 30,
            profile: false,
            tracer: None,
            footprints: false,
            devices: &[0],
            pools: &[0],
            most_output: 64 << 20,
            owner: Owner::default(),
            heap_bytes: DEFAULT_HEAP_BYTES,
            pending_launches: DEFAULT_PENDING_LAUNCHES,
        }
    }
}

/// All that a launch did, other than to memory.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// Its mistakes, each once, with causes before their likely effects.
    pub findings: Vec<Finding>,
    /// The allocations in which it left unwritten values, if [`Options::checks_downloads`] is set.
    pub leftovers: Vec<Arc<Allocation>>,
    /// Why it failed, if that was not by one of those.
    pub failure: Option<Failure>,
    /// Whether every thread ran to its end.
    pub completed: bool,
    /// What `printf` wrote, block by block.
    pub printed: Vec<u8>,
    /// How many bytes it wrote, with those that were not kept.
    pub printed_bytes: usize,
    /// The message of each `assert` that failed.
    pub assertions: Vec<u8>,
    /// What each line did, if [`Options::profile`] asked.
    pub profile: Profile,
    /// The bytes that it touched, if [`Options::footprints`] asked.
    pub footprints: Vec<Footprint>,
}

/// What the workers that have finished leave behind.
#[derive(Default)]
struct Results {
    findings: Findings,
    failure: Option<Failure>,
    printed: Output,
    printed_bytes: usize,
    assertions: Output,
    profile: Profile,
    footprints: Vec<Footprint>,
    children: Vec<Child>,
}

pub struct Grid<'a> {
    launch: LaunchInfo<'a>,
    options: Options<'a>,
    /// How many threads it is worth calling [`Grid::work`] on.
    pub workers: usize,
    progress: GridProgress,
    checks: Option<GridChecks>,
    results: Mutex<Results>,
}

impl<'a> Grid<'a> {
    pub fn new(launch: LaunchInfo<'a>, options: Options<'a>, cores: usize) -> Self {
        // Which thread wins a lock decides what is ordered. With one worker, every run agrees, and
        // so does every trace. `heap` has reasons of its own.
        let alone = options.checks && launch.needs.synchronisation.flags
            || options.tracer.is_some()
            || launch.needs.uses_heap;
        Self {
            workers: if alone {
                1
            } else {
                launch.shape.blocks().min(cores.max(1) as u64) as usize
            },
            launch,
            options,
            progress: GridProgress::default(),
            checks: options.checks.then(|| GridChecks::new(options.footprints)),
            results: Mutex::default(),
        }
    }

    /// Runs blocks until none is left to start. Several threads may call this at once.
    pub fn work(&self) {
        let Options {
            budget,
            profile,
            tracer,
            ..
        } = self.options;
        let mut worker = Worker::new(&self.launch, &self.progress, budget);
        worker.patience.tolerates_faults = self.options.tolerates_faults;
        worker.most_output = self.options.most_output;
        worker.checker = self
            .checks
            .as_ref()
            .map(|checks| Checker::new(&self.launch, checks));
        worker.profiler =
            (profile || tracer.is_some()).then(|| Profiler::new(&self.launch, tracer));
        if schedule::run_blocks(&mut worker, self.workers).is_err() {
            self.progress.stopped.store(true, Relaxed);
        } else if self.options.checks {
            worker.report_unchecked_launches();
        }
        let (findings, footprints) = worker.checker.map(Checker::finish).unwrap_or_default();
        let profile = worker.profiler.map(Profiler::finish).unwrap_or_default();

        let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        results.findings.merge(worker.findings);
        results.findings.merge(findings);
        results.failure = results.failure.take().or(worker.failure);
        results.printed.extend(worker.printed);
        results.printed_bytes += worker.printed_bytes;
        results.assertions.extend(worker.assertions);
        results.profile.merge(&profile);
        results.footprints.extend(footprints);
        results.children.extend(worker.runtime.children);
    }

    /// For when every call of [`Grid::work`] has returned. With the outcome come the children
    /// that it queued, and the accesses that those may race with.
    pub fn finish(mut self) -> (Outcome, Vec<Child>, ParentAccesses) {
        let accesses = self.checks.as_mut().map(ParentAccesses::take);
        let results = self
            .results
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let all_started = self.progress.started.into_inner() >= self.launch.shape.blocks();
        let leftovers = self
            .checks
            .map(|checks| checks.leftovers(&results.findings));
        let mut leftovers = leftovers.unwrap_or_default();
        // The host cannot read the heap, so nothing there is a result yet.
        leftovers.retain(|allocation| allocation.origin != Origin::Heap);
        let mut findings = results.findings.finish(&self.launch.function().name);
        if !self.options.checks_downloads {
            findings.extend(leftovers.drain(..).flat_map(left_in));
            findings.sort_by_key(|finding| finding.mistake.kind());
        }
        let outcome = Outcome {
            findings,
            leftovers,
            failure: results.failure,
            completed: all_started && !self.progress.stopped.into_inner(),
            printed: in_order_of_blocks(results.printed),
            printed_bytes: results.printed_bytes,
            assertions: in_order_of_blocks(results.assertions),
            profile: results.profile,
            footprints: results.footprints,
        };
        let accesses = accesses.filter(|_| !results.children.is_empty());
        (outcome, results.children, accesses.unwrap_or_default())
    }
}

fn in_order_of_blocks(mut output: Output) -> Vec<u8> {
    output.sort_by_key(|(block, _)| *block);
    output.into_iter().flat_map(|(_, text)| text).collect()
}

//! Carrying out one piece of work, and reporting what is found in it.

use super::download;
use super::objects::Limit;
use super::state::Driver;
use super::work::{is_download, KernelCall, Work};
use crate::ffi::Status;
use crate::frontend;
use crate::report::{say, RecordedWork};
use crate::settings::Checks;
use crate::streams::{Epoch, Queued, Ticket};
use deviceemu_core::finding::{
    Failure, Finding, HostMistake, Kind, Location, Region, Severity, StreamWork,
};
use deviceemu_core::memory::{Owner, Rows};
use deviceemu_core::{Children, Footprint, Launch, Options, Outcome, Source};
use std::sync::Arc;
use std::time::Instant;

/// Whether the host will have seen the work finish before it can issue any more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaited {
    Yes,
    No,
}

/// Calls `work` on this thread and on others, `threads` in all.
fn on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If the system will not start a thread, the others take its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}

impl Driver {
    /// Takes the work out of the queue, and runs it.
    pub(super) fn run(&mut self, epoch: Epoch, awaited: Awaited) {
        let Queued { work, ticket, .. } = self.queue.take(epoch);
        let owner = ticket.stream.owner;
        let changes = self.watch.end(epoch.number, &work, &self.memory);
        let (runs, printed_from) = (self.healthy(owner).is_ok(), self.printed.len());
        let footprints = match &work {
            Work::Stamp(time) => {
                time.get_or_init(Instant::now);
                Vec::new()
            }
            Work::Allocate(allocation) | Work::Free(allocation) => {
                vec![Footprint::written(&Rows::all(allocation.clone()))]
            }
            _ if !runs => Vec::new(),
            Work::Launch(call) => {
                self.record(&ticket, None);
                self.report_start(call);
                let may_race = awaited == Awaited::No
                    || !self.queue.is_ordered_with_all(&ticket)
                    || !changes.is_empty()
                    || self.watch.may_be_disturbed_by(call, &self.memory);
                self.run_launch(call, may_race)
            }
            Work::Copy { to, from, .. } => {
                self.record(&ticket, Some([from, to]));
                if is_download(to, from) {
                    for finding in self.results.download(from) {
                        self.found(&finding, owner);
                    }
                }
                to.copy_from(from);
                vec![Footprint::written(to), Footprint::read(from)]
            }
            Work::Fill { to, value, .. } => {
                to.fill(value);
                vec![Footprint::written(to)]
            }
            Work::Host(..) => unreachable!("its own thread takes it out"),
        };
        if runs {
            self.report_work(&work, printed_from);
        }
        if let Some(done) = work.described().filter(|_| self.is_checking()) {
            self.check_host_changes(&ticket, &done, &changes, &footprints);
            self.check_order(&ticket, &done, footprints);
        }
        match work {
            Work::Free(allocation) => self.release(allocation.base),
            Work::Copy { to, from, .. } if is_download(&to, &from) => {
                self.check_download(&from, owner)
            }
            _ => {}
        }
    }

    /// Tells the recordings of a launch, or of a copy between these two ends.
    fn record(&self, ticket: &Ticket, ends: Option<[&Rows; 2]>) {
        let region = |rows: &Rows| Region::of(&rows.allocation, None);
        self.reporter.work(&|| RecordedWork {
            device: ticket.stream.owner.device,
            stream: ticket.stream.ordinal,
            number: ticket.epoch.number,
            ran_before: self.queue.pending_numbers().end,
            epoch: ticket.epoch,
            follows: ticket.follows.clone(),
            waiter: std::thread::current().id(),
            copy: ends.map(|[from, to]| (region(from), region(to), to.width * to.height)),
        });
    }

    pub(super) fn check_order(&mut self, ticket: &Ticket, work: &StreamWork, used: Vec<Footprint>) {
        if let Some(finding) = self.history.record(ticket, work, used) {
            self.found(&finding, ticket.stream.owner);
        }
        self.history.tidy(&self.queue);
    }

    fn check_host_changes(
        &mut self,
        ticket: &Ticket,
        work: &StreamWork,
        changes: &[Footprint],
        footprints: &[Footprint],
    ) {
        if let Some((used, offset)) = self.watch.judge(changes, footprints) {
            let mistake = HostMistake::HostRace {
                access: ticket.access(work, used),
                location: Location {
                    region: Region::of(&used.allocation, None),
                    offset: offset as i64,
                },
            };
            self.found(&mistake.into(), ticket.stream.owner);
        }
    }

    /// After an error, what is missing from the output is only its effect.
    fn check_download(&mut self, from: &Rows, owner: Owner) {
        if !self.is_checking() || self.healthy(owner).is_err() {
            return;
        }
        let notes = self.notes.get(&from.allocation.base);
        if let Some(output) = download::unwritten(from, notes, self.last_launch.as_deref()) {
            self.found(&HostMistake::UnwrittenOutput(output).into(), owner);
        }
    }

    /// Runs it, and reports what was found. If it `may_race`, this returns what it touched.
    fn run_launch(&mut self, call: &Arc<KernelCall>, may_race: bool) -> Vec<Footprint> {
        let (launch, owner) = (&call.launch, call.owner);
        let (outcome, children) = self.execute(launch, owner, may_race);
        let mut outcome = children.run(outcome, &mut |child| self.execute(child, owner, may_race));
        self.note_launch(call);
        self.results.launched(&outcome, owner);
        self.keep_output(call, &mut outcome);
        if let Some(failure) = outcome.failure {
            say(&format!(
                "deviceemu: kernel `{}`: {failure}\n",
                launch.kernel().name()
            ));
            if matches!(failure, Failure::Unsupported(_) | Failure::OutOfMemory) {
                frontend::fail();
            }
            self.devices[owner.device]
                .fault
                .get_or_insert(match failure {
                    Failure::Assert => Status::Assert,
                    Failure::Unsupported(_) => Status::NotSupported,
                    Failure::OutOfMemory => Status::OutOfMemory,
                    _ => Status::LaunchFailed,
                });
        }
        for finding in &outcome.findings {
            self.found(finding, owner);
        }
        outcome.footprints
    }

    /// Hands one grid to the core.
    fn execute(&mut self, launch: &Launch, owner: Owner, may_race: bool) -> (Outcome, Children) {
        let context = &self.objects.contexts[&owner.context];
        let devices: Vec<usize> = context
            .peers
            .iter()
            .copied()
            .chain([owner.device])
            .collect();
        let pools = &self.devices[owner.device].open_pools;
        let ran = self.reporter.launch(launch, |counts, tracer| {
            let mut options = Options::default();
            options.checks = self.settings.checks != Checks::Off;
            options.nans = self.settings.nans;
            options.checks_downloads = true;
            options.tolerates_faults = self.settings.checks == Checks::Warn;
            options.budget = self.settings.budget;
            options.footprints = options.checks && may_race;
            options.devices = &devices;
            options.pools = pools;
            options.most_output = options
                .most_output
                .max(context.limit(Limit::Printf) as usize);
            options.owner = owner;
            options.heap_bytes = context.limit(Limit::Heap);
            options.pending_launches = context.limit(Limit::PendingLaunches);
            options.profile = counts;
            options.tracer = tracer;
            launch.run_parent(&self.memory, options, self.settings.cores, on_threads)
        });
        self.memory.reclaim_heap();
        ran
    }

    /// Remembers it as the last launch, and the last for each allocation that it was given.
    fn note_launch(&mut self, call: &Arc<KernelCall>) {
        self.last_launch = Some(call.clone());
        for allocation in call.words.iter().filter_map(|&word| self.memory.find(word)) {
            let notes = self.notes.entry(allocation.base).or_default();
            if let Some(earlier) = notes.last_launch.replace(call.clone()) {
                notes.has_mixed_stores = notes.has_mixed_stores || !call.stores_like(&earlier);
            }
        }
    }

    fn keep_output(&mut self, call: &KernelCall, outcome: &mut Outcome) {
        say(&String::from_utf8_lossy(&outcome.assertions));
        let (printed, kept) = (outcome.printed_bytes, outcome.printed.len());
        self.printed.append(&mut outcome.printed);
        let Some(context) = self.objects.contexts.get_mut(&call.owner.context) else {
            return;
        };
        context.has_printed |= printed > 0;
        let limit = context.limit(Limit::Printf) as usize;
        if printed > limit && outcome.assertions.is_empty() && self.is_checking() {
            let mistake = HostMistake::LostOutput {
                kernel: call.heading(),
                printed,
                limit,
                dropped: printed - kept,
            };
            self.found(&mistake.into(), call.owner);
        }
    }

    /// For a finding in a library's kernel, the reader's line that had it launched.
    fn host_line(&self, finding: &Finding) -> Option<Source> {
        let is_its = |call: &&Arc<KernelCall>| {
            finding.kernel.as_deref() == Some(call.launch.kernel().name())
        };
        let stack = self.last_launch.as_ref().filter(is_its)?.caller.as_ref()?;
        frontend::attached()?.own_line(stack)
    }

    /// Reports a finding, and makes it fail the next synchronisation if it should.
    pub(super) fn found(&mut self, finding: &Finding, owner: Owner) {
        let finding = &Finding {
            host_line: self.host_line(finding),
            ..finding.clone()
        };
        if finding.mistake.kind().severity() == Severity::Error {
            self.results.told();
        }
        let tolerated = self.settings.checks == Checks::Warn && !finding.mistake.ends_launch();
        if tolerated || finding.mistake.kind().severity() == Severity::Warning {
            return self.reporter.finding(finding, Severity::Warning);
        }
        self.reporter.finding(finding, Severity::Error);
        let device = &mut self.devices[owner.device].fault;
        let context = self
            .objects
            .contexts
            .get_mut(&owner.context)
            .map(|context| &mut context.fault);
        let (fault, status) = match finding.mistake.kind() {
            Kind::BadPointer | Kind::OutOfBounds | Kind::StackOverflow => {
                (Some(device), Status::IllegalAddress)
            }
            Kind::Misaligned => (Some(device), Status::MisalignedAddress),
            Kind::Hang => (context, Status::LaunchTimeout),
            _ => (context, Status::LaunchFailed),
        };
        if let Some(fault) = fault {
            fault.get_or_insert(status);
        }
    }
}

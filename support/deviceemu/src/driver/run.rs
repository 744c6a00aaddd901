//! Running queued work. Nothing runs until the host waits for it, or asks twice whether it has:
//! so a program that forgets to wait sees stale data every time, not just now and then.

use super::launch::QueuedLaunch;
use super::state::{Driver, Session};
use super::status::{Result, Status};
use crate::check::{Checks, Class, Finding, Footprint, Kind, Ranges};
use crate::memory::{Allocation, Origin, Owner, Rows};
use crate::streams::{Actor, Clock, Queued};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// With more work queued than this, or more memory held for it, it is run without being asked.
const LONGEST_QUEUE: usize = 1024;
const MOST_HELD_BYTES: usize = 128 << 20;

#[derive(Clone)]
pub enum Work {
    Launch(QueuedLaunch),
    Copy {
        to: Rows,
        from: Rows,
    },
    Fill {
        to: Rows,
        value: Box<[u8]>,
    },
    Free(Arc<Allocation>),
    /// An event's time.
    Stamp(Arc<OnceLock<Instant>>),
    /// A host function, which runs on a thread of its own; true once it has returned.
    Gate(Arc<AtomicBool>),
}

impl Work {
    fn held_bytes(&self) -> usize {
        match self {
            Self::Copy { from, .. } if from.allocation.origin == Origin::Pageable => from.span(),
            Self::Free(allocation) => allocation.len(),
            _ => 0,
        }
    }
}

fn footprint(rows: &Rows, class: Class) -> Footprint {
    let mut ranges = Ranges::default();
    rows.ranges().for_each(|range| ranges.add(range));
    Footprint { allocation: rows.allocation.clone(), class, place: None, ranges }
}

impl Driver {
    pub fn submit(&mut self, stream: u64, work: Work) {
        let held = work.held_bytes();
        self.queue.push(stream, work, held);
        if self.queue.len() > LONGEST_QUEUE || self.queue.held_bytes() > MOST_HELD_BYTES {
            self.advance(&self.queue.everything());
        }
    }

    /// Runs the work up to `target`; false if a host function that has not returned is in the way.
    pub fn advance(&mut self, target: &Clock) -> bool {
        while let Some(position) = self.queue.first_before(target) {
            if matches!(self.queue.work(position), Work::Gate(open) if !open.load(Ordering::Acquire)) {
                return false;
            }
            let queued = self.queue.take(position);
            self.run(queued);
        }
        if self.queue.len() == 0 {
            self.history.forget_retired();
        }
        true
    }

    fn run(&mut self, Queued { work, owner, ticket, .. }: Queued<Work>) {
        let (actor, footprints) = match &work {
            Work::Stamp(time) => {
                time.get_or_init(Instant::now);
                return;
            }
            Work::Gate(_) => return,
            Work::Free(allocation) => {
                let whole =
                    Rows { allocation: allocation.clone(), offset: 0, width: allocation.len(), height: 1, pitch: 0 };
                (Actor::Call("a free"), vec![footprint(&whole, Class::Write)])
            }
            _ if self.healthy(owner).is_err() => return,
            Work::Launch(launch) => {
                (Actor::Kernel(launch.code.function().name.as_str().into()), self.run_launch(launch))
            }
            Work::Copy { to, from } => {
                to.copy_from(from);
                (Actor::Call("a copy"), vec![footprint(to, Class::Write), footprint(from, Class::Read)])
            }
            Work::Fill { to, value } => {
                to.fill(value);
                (Actor::Call("a memset"), vec![footprint(to, Class::Write)])
            }
        };
        if self.settings.checks != Checks::Off {
            if let Some((kernel, finding)) = self.history.record(&ticket, &actor, footprints) {
                self.found(&finding, &kernel, owner);
            }
        }
        if let Work::Free(allocation) = work {
            self.release(allocation.base);
        }
    }

    /// Reports a finding, and makes it fail the next synchronisation if it should.
    pub fn found(&mut self, finding: &Finding, kernel: &str, owner: Owner) {
        let fatal = self.settings.checks != Checks::Warn || finding.ended_launch;
        if !self.reporter.report(finding, kernel, fatal) || !fatal {
            return;
        }
        let device = &mut self.devices[owner.device].fault;
        let context = self.objects.contexts.get_mut(&owner.context).map(|context| &mut context.fault);
        let (fault, status) = match finding.kind {
            Kind::BadPointer | Kind::OutOfBounds | Kind::StackOverflow => (Some(device), Status::IllegalAddress),
            Kind::Misaligned => (Some(device), Status::MisalignedAddress),
            Kind::Hang => (context, Status::LaunchTimeout),
            _ => (context, Status::LaunchFailed),
        };
        if let Some(fault) = fault {
            fault.get_or_insert(status);
        }
    }

    /// The host now knows that the work up to `clock` is done.
    pub fn saw(&mut self, clock: &Clock, owner: Owner) -> Result {
        if self.queue.host_saw(clock) {
            self.history.settle(self.queue.host());
        }
        if !self.printed.is_empty() {
            // A closed pipe is the program's business, at its own next write.
            let mut stdout = std::io::stdout().lock();
            let _ = stdout.write_all(&std::mem::take(&mut self.printed)).and_then(|()| stdout.flush());
        }
        self.healthy(owner).map(drop)
    }
}

impl Session {
    /// Runs the work up to `target`, without the host learning of it.
    pub fn finish(&mut self, target: &Clock) {
        while !self.advance(target) {
            self.pause();
        }
    }

    pub fn finish_all(&mut self) {
        self.finish(&self.queue.everything());
    }

    pub fn wait(&mut self, clock: &Clock, owner: Owner) -> Result {
        self.finish(clock);
        self.saw(clock, owner)
    }

    pub fn synchronize_context(&mut self, context: u64) -> Result {
        let device = self.objects.contexts.get(&context).ok_or(Status::ContextIsDestroyed)?.device;
        self.wait(&self.queue.context_clock(context), Owner { context, device })
    }

    /// Work that was queued a moment ago is not ready the first time that anyone asks.
    pub fn poll(&mut self, clock: &Clock, owner: Owner) -> Result {
        Status::NotReady.unless(!self.queue.is_first_early_poll(clock) && self.advance(clock))?;
        self.saw(clock, owner)
    }
}

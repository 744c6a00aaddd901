//! Running queued work. Nothing runs until the host waits for it, or asks twice whether it has:
//! so a program that forgets to wait sees stale data every time, not just now and then.

use super::execute::Awaited;
use super::graph::Task;
use super::objects::HostCall;
use super::state::{Driver, Session, HOST_FUNCTION_RETURNED};
use super::work::Work;
use super::{current, exit};
use crate::ffi::{Result, Status};
use crate::streams::{Clock, Epoch, Queued};
use deviceemu_core::memory::Owner;
use std::io::Write;
use std::time::Duration;

/// With more host functions queued than this, the thread that queues them is held back, for as long
/// as one returns this often. One that takes longer may be waiting for that very thread.
const MOST_HOST_FUNCTIONS: usize = 256;
const PATIENCE: Duration = Duration::from_millis(100);

/// Where the work is in the queue, unless it is a host function, which only its own thread runs.
fn runnable(queued: &Queued<Work>) -> Option<Epoch> {
    (!matches!(queued.work, Work::Host(..))).then_some(queued.ticket.epoch)
}

/// NVIDIA's driver prints through C's buffer, so what the host has left in that comes first.
fn flush_c_output() {
    #[cfg(target_os = "linux")]
    {
        extern "C" {
            static stdout: *mut libc::FILE;
        }
        // SAFETY: the C library keeps it valid.
        unsafe { libc::fflush(stdout) };
    }
}

impl Driver {
    /// Adds a node for `task` if the stream is capturing, and says whether it is.
    pub fn capture(&mut self, stream: u64, task: Task) -> bool {
        let Some(mut capture) = self.objects.captures.remove(&stream) else {
            return false;
        };
        capture.after = vec![self.objects.add_node(capture.graph, task, capture.after)];
        self.objects.captures.insert(stream, capture);
        true
    }

    /// Queues `work`. A launch goes to the stream's capture instead, if it has one.
    pub fn submit(&mut self, stream: u64, work: Work) {
        if matches!(&work, Work::Launch(call) if self.capture(stream, Task::Kernel(call.clone()))) {
            return;
        }
        let epoch = self.enqueue(stream, work.clone());
        // A host function may rightly fill the memory that later work uses.
        if self.is_checking() && self.host_calls.is_empty() {
            self.watch.start(epoch.number, &work, &self.memory);
        }
        self.run_overdue();
    }

    /// Queues work that its caller will run before it returns.
    pub fn enqueue(&mut self, stream: u64, work: Work) -> Epoch {
        let epoch = self.queue.push(stream, work.clone(), work.held_bytes());
        exit::note(self, epoch, &work);
        epoch
    }

    fn run_overdue(&mut self) {
        while let Some(epoch) = self.queue.overdue().and_then(runnable) {
            self.run(epoch, Awaited::No);
        }
    }

    /// Runs the work up to `target`; false if a host function that has not returned is in the way.
    pub fn advance(&mut self, target: &Clock, awaited: Awaited) -> bool {
        while let Some(next) = self.queue.first_before(target) {
            let Some(epoch) = runnable(next) else {
                return false;
            };
            self.run(epoch, awaited);
        }
        true
    }

    /// The host now knows that the work up to `clock` is done.
    pub fn saw(&mut self, clock: &Clock, owner: Owner) -> Result {
        for slot in self.queue.host_saw(clock) {
            self.unfinished.remove(slot);
        }
        self.history.tidy(&self.queue);
        for pool in &mut self.objects.pools {
            pool.trim_to(pool.release_threshold);
        }
        for (finding, owner) in self.results.wait(&self.memory) {
            self.found(&finding, owner);
        }
        if !self.printed.is_empty() {
            flush_c_output();
            // A closed pipe is the program's business, at its own next write.
            let mut stdout = std::io::stdout().lock();
            let _ = stdout
                .write_all(&std::mem::take(&mut self.printed))
                .and_then(|()| stdout.flush());
        }
        self.healthy(owner).map(drop)
    }
}

impl Session {
    fn run_to(&mut self, target: &Clock, awaited: Awaited) {
        while !self.advance(target, awaited) {
            self.pause(Duration::MAX);
        }
    }

    /// Runs the work up to `target`, without the host learning of it.
    pub fn finish(&mut self, target: &Clock) {
        self.run_to(target, Awaited::No);
    }

    pub fn finish_all(&mut self) {
        self.finish(&self.queue.everything());
    }

    pub fn finish_context(&mut self, context: u64) {
        self.finish(&self.queue.order.of_context(context));
    }

    pub fn wait(&mut self, clock: &Clock, owner: Owner) -> Result {
        self.run_to(clock, Awaited::Yes);
        self.saw(clock, owner)
    }

    pub fn wait_for_stream(&mut self, stream: u64, owner: Owner) -> Result {
        self.wait(&self.queue.order.of_stream(stream), owner)
    }

    pub fn synchronize_context(&mut self, context: u64) -> Result {
        let owner = self.owner(context)?;
        self.wait(&self.queue.order.of_context(context), owner)
    }

    /// Work that was queued a moment ago is not ready the first time that anyone asks.
    pub fn poll(&mut self, clock: &Clock, owner: Owner) -> Result {
        let awaited = match self.host_calls.is_empty() {
            true => Awaited::Yes,
            false => Awaited::No,
        };
        Status::NotReady
            .unless(!self.queue.is_first_early_poll(clock) && self.advance(clock, awaited))?;
        self.saw(clock, owner)
    }

    /// Queues a host function, which runs in its turn even if nothing waits for it.
    pub fn submit_host_function(&mut self, stream: u64, owner: Owner, work: Work) -> Result {
        if self.host_calls.is_empty() {
            // It needs the lock, so it finds the function queued.
            let thread = std::thread::Builder::new().spawn(run_host_functions);
            thread.map_err(|error| Status::OutOfMemory.because(error))?;
        }
        let follows = self.queue.mark(stream);
        let epoch = self.enqueue(stream, work);
        self.host_calls.push_back(HostCall {
            epoch,
            follows,
            owner,
            is_slow: false,
        });
        Ok(())
    }

    /// Keeps a program from queueing host functions much faster than they return.
    pub fn keep_pace_with_host_functions(&mut self) {
        while self.host_calls.len() > MOST_HOST_FUNCTIONS && !self.host_calls[0].is_slow {
            let first = self.host_calls[0].epoch;
            self.pause(PATIENCE);
            if let Some(call) = self.host_calls.front_mut() {
                call.is_slow = call.epoch == first;
            }
        }
    }
}

/// Calls the host functions one at a time, in the order of issue, until none is left.
fn run_host_functions() {
    current::start_running_host_functions();
    let Ok(mut driver) = Session::open() else {
        return;
    };
    while let Some(call) = driver.host_calls.front().cloned() {
        let waited = driver.wait(&call.follows, call.owner);
        let code = waited.map_or_else(|refusal| refusal.status as u32, |()| 0);
        match driver.queue.first_in(call.epoch.slot).work {
            Work::Host(function, data, Some(stream)) => {
                driver.unlocked(|| function.call_back(stream, code, data))
            }
            Work::Host(function, data, None) if code == 0 => {
                driver.unlocked(|| function.call_with(data))
            }
            _ => {}
        }
        driver.queue.take(call.epoch);
        driver.host_calls.pop_front();
        HOST_FUNCTION_RETURNED.notify_all();
    }
}

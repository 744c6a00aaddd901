//! The rule that every kernel is held to: its threads divide the job between them, and do it once.
//!
//! [`Sharing::judge`] applies it to the [`Workload`] of any launch. [`Lab`](crate::Lab) does that for
//! a check's last case, and for each case whose shape is marked as full.

use std::cmp::Reverse;

use anyhow::Result;

use crate::verdict::too_costly;
use crate::workload::{Moved, Thread, Workload};

/// How far a launch may be from an even division of its job. A check can change `lab.sharing`.
#[derive(Clone, Copy, Debug)]
pub struct Sharing {
    /// The busiest thread's use of global memory, in even shares. The default leaves room for
    /// taking a `float4` where the launch has a thread for each float.
    pub busiest: f64,
    /// The same, for global and shared memory together.
    pub busiest_with_shared: f64,
    /// The values that are left out of that count. In a tree, thread 0 takes part in every step,
    /// and it may then add up a value from each warp.
    pub spare: u64,
    /// The values that are loaded or stored in shared memory, for each one in global memory.
    pub shared: f64,
    /// The stores that only repeat another thread's, for each result.
    pub repeats: f64,
    /// The threads that load each input, on average. A stencil or a matrix product needs more.
    pub readers: f64,
    /// The instructions for each value that is loaded or stored.
    pub instructions: f64,
    /// A block's barriers past the first `spare`, for each value of a thread's even share.
    pub barriers: f64,
}

impl Default for Sharing {
    fn default() -> Self {
        Self {
            busiest: 5.0,
            busiest_with_shared: 5.0,
            spare: 64,
            shared: 200.0,
            repeats: 0.25,
            readers: 4.0,
            instructions: 300.0,
            barriers: 16.0,
        }
    }
}

impl Sharing {
    /// Widens each bound, if need be, to twice what a kernel that is known to be right has needed.
    pub fn allow(&mut self, right: &Workload) {
        let needed = self.needed_by(right);
        let widen = |bound: &mut f64, needed: f64| *bound = bound.max(2.0 * needed);
        widen(&mut self.busiest, needed.busiest);
        widen(&mut self.busiest_with_shared, needed.busiest_with_shared);
        widen(&mut self.shared, needed.shared);
        widen(&mut self.repeats, needed.repeats);
        widen(&mut self.readers, needed.readers);
        widen(&mut self.instructions, needed.instructions);
        widen(&mut self.barriers, needed.barriers);
    }

    /// The tightest bounds that `work` keeps to.
    fn needed_by(&self, work: &Workload) -> Self {
        let total = |count: fn(Moved) -> u64| work.by_thread().map(|(_, all)| count(all)).sum();
        let per = |count: u64, other: u64| count as f64 / other.max(1) as f64;
        // A thread with no result of its own may store another's, as when all store a block's sum.
        let repeats = (work.repeats_in_a_block + work.repeats_between_blocks)
            .saturating_sub(work.threads.saturating_sub(work.results));
        let busiest = Busiest::of(work, global);
        Self {
            busiest: busiest.shares(0),
            busiest_with_shared: Busiest::of(work, global_and_shared).shares(self.spare),
            spare: self.spare,
            shared: per(total(|moved| moved.shared), total(global)),
            repeats: per(repeats, work.results),
            readers: per(work.reads, work.inputs),
            instructions: per(work.instructions, work.accesses + work.threads),
            barriers: work.most_barriers().saturating_sub(self.spare) as f64 / busiest.even_share,
        }
    }

    /// Fails a launch that is outside a bound, and says why.
    pub fn judge(&self, work: &Workload) -> Result<()> {
        let found = self.needed_by(work);
        if found.busiest > self.busiest {
            return Busiest::of(work, global).fail("global memory", work);
        }
        if found.busiest_with_shared > self.busiest_with_shared {
            return Busiest::of(work, global_and_shared).fail("global and shared memory", work);
        }
        if found.repeats > self.repeats {
            let (within, between) = (work.repeats_in_a_block, work.repeats_between_blocks);
            let who = if within > between {
                "threads"
            } else {
                "blocks"
            };
            return too_costly(format!(
                "the {who} repeat each other's work.\nThere are {} results, and {} stores only \
                 wrote what another thread had already written. Give each result to one thread \
                 of the whole grid.",
                work.results,
                within + between
            ));
        }
        if found.readers > self.readers {
            return too_costly(format!(
                "the threads repeat each other's work.\nOn average, {:.0} threads loaded each \
                 value of the input, and the limit is {:.0}. Give each thread its own part of \
                 the input.",
                found.readers, self.readers
            ));
        }
        if found.shared > self.shared {
            return too_costly(format!(
                "the threads repeat each other's work.\nThey used shared memory {:.0} times as much \
                 as global memory, and the limit is {:.0} times. Does every thread loop over the \
                 whole block's values?",
                found.shared, self.shared
            ));
        }
        if found.barriers > self.barriers {
            return too_costly(format!(
                "the threads are taking turns.\nOne block waited at a barrier {} times. A tree \
                 combines 1024 values in ten steps, since many threads work in each.",
                work.most_barriers()
            ));
        }
        if found.instructions > self.instructions {
            return too_costly(format!(
                "the threads do far more than the job needs.\nThey ran {:.0} instructions for \
                 each value that they loaded or stored, and the limit is {:.0}. Does each thread \
                 loop over the whole job? Let it go straight to its own part.",
                found.instructions, self.instructions
            ));
        }
        Ok(())
    }
}

fn global(moved: Moved) -> u64 {
    moved.global
}

fn global_and_shared(moved: Moved) -> u64 {
    moved.global + moved.shared
}

/// The thread that moved the most values.
struct Busiest {
    thread: Thread,
    moved: u64,
    even_share: f64,
    /// How many threads moved any.
    working: usize,
}

impl Busiest {
    fn of(work: &Workload, count: fn(Moved) -> u64) -> Self {
        let counts = || work.by_thread().map(|(thread, all)| (thread, count(all)));
        let most = counts().max_by_key(|&(thread, moved)| (moved, Reverse(thread)));
        let (thread, moved) = most.unwrap_or_default();
        let total: u64 = counts().map(|(_, moved)| moved).sum();
        Self {
            thread,
            moved,
            even_share: (total as f64 / work.useful_threads() as f64).max(1.0),
            working: counts().filter(|&(_, moved)| moved > 0).count(),
        }
    }

    fn shares(&self, spare: u64) -> f64 {
        self.moved.saturating_sub(spare) as f64 / self.even_share
    }

    fn fail(&self, memory: &str, work: &Workload) -> Result<()> {
        let ((block, thread), all) = (self.thread, work.threads);
        let idle = match all.saturating_sub(self.working as u64) {
            0 => String::new(),
            idle => format!(" Of the {all} threads, {idle} did nothing there."),
        };
        too_costly(format!(
            "the threads are not sharing the work.\nThread {thread} of block {block} loaded or \
             stored {} values in {memory}, and an even share is {:.0}.{idle}",
            self.moved, self.even_share
        ))
    }
}

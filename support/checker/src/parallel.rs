//! Checking many answers, on all cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::OnceLock;
use std::thread;

use anyhow::Result;
use book_compiler::guard::Deferred;

/// What `work` makes of each job, in the jobs' order. After an error, no more are begun.
pub fn map<J: Sync, T: Send + Sync>(
    jobs: &[J],
    work: impl Fn(&J) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // A signal ends the process here, once every thread has cleared up.
    let signals = Deferred::begin();
    let results = Vec::from_iter(jobs.iter().map(|_| OnceLock::new()));
    let next = AtomicUsize::new(0);
    let take_jobs = || loop {
        let index = next.fetch_add(1, Relaxed);
        let Some(job) = jobs.get(index) else { break };
        let attempt = || signals.check().map(|()| work(job))?;
        if results[index].get_or_init(attempt).is_err() {
            next.store(jobs.len(), Relaxed);
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(take_jobs);
        }
    });
    (results.into_iter().filter_map(OnceLock::into_inner)).collect()
}

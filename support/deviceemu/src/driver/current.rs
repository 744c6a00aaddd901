//! What the driver knows of each host thread: its stack of current contexts, above all.
//!
//! None of it has a destructor, so it is all still there for a call from `atexit`, or from another
//! thread-local's destructor. A thread holds heap memory only while it has two contexts or more.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

thread_local! {
    static TOP: Cell<Option<u64>> = const { Cell::new(None) };
    static BELOW: ManuallyDrop<RefCell<Vec<u64>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    static THREAD: Cell<u64> = const { Cell::new(0) };
    static DEFAULT_STREAM_IS_PER_THREAD: Cell<bool> = const { Cell::new(false) };
    static CAPTURE_MODE: Cell<u32> = const { Cell::new(0) };
    static RUNS_HOST_FUNCTIONS: Cell<bool> = const { Cell::new(false) };
}

pub fn top() -> Option<u64> {
    TOP.get()
}

pub fn push(context: u64) {
    BELOW.with(|below| below.borrow_mut().extend(TOP.replace(Some(context))));
}

pub fn pop() -> Option<u64> {
    BELOW.with(|below| {
        let mut below = below.borrow_mut();
        let popped = TOP.replace(below.pop());
        below.shrink_to_fit();
        popped
    })
}

/// A number that no other thread has had.
pub fn thread() -> u64 {
    static THREADS: AtomicU64 = AtomicU64::new(0);
    if THREAD.get() == 0 {
        THREAD.set(THREADS.fetch_add(1, Relaxed) + 1);
    }
    THREAD.get()
}

/// Whether the call in progress takes the null stream for this thread's own.
pub fn default_stream_is_per_thread() -> bool {
    DEFAULT_STREAM_IS_PER_THREAD.get()
}

pub fn set_default_stream_per_thread(is_per_thread: bool) {
    DEFAULT_STREAM_IS_PER_THREAD.set(is_per_thread);
}

/// Whether this is the driver's thread for host functions.
pub fn runs_host_functions() -> bool {
    RUNS_HOST_FUNCTIONS.get()
}

pub fn start_running_host_functions() {
    RUNS_HOST_FUNCTIONS.set(true);
}

/// The `CUstreamCaptureMode` that says which captures restrict this thread's calls.
pub fn capture_mode() -> u32 {
    CAPTURE_MODE.get()
}

pub fn set_capture_mode(mode: u32) {
    CAPTURE_MODE.set(mode);
}

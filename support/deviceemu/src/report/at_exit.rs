//! Running something as the process ends, after the program's own exit handlers and destructors,
//! since any of those may still launch a kernel or wait for one.

use std::sync::{Mutex, PoisonError};

static HANDLERS: Mutex<Vec<fn()>> = Mutex::new(Vec::new());

/// The loader calls this table's functions once the `atexit` handlers have returned, whenever those
/// were registered. The lower the number, the later the call, and 101 is the lowest not reserved.
#[cfg(target_os = "linux")]
#[used]
#[link_section = ".fini_array.00101"]
static DESTRUCTOR: extern "C" fn() = run_handlers;

/// Has `handler` called as the process ends, before those that were added earlier. Except on Linux,
/// that is also before the handlers that the program has registered so far.
pub fn at_exit(handler: fn()) {
    let mut handlers = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    #[cfg(not(target_os = "linux"))]
    if handlers.is_empty() {
        // SAFETY: it lets no panic out.
        unsafe { libc::atexit(run_handlers) };
    }
    handlers.push(handler);
}

/// Each handler is called once, however often this is.
pub extern "C" fn run_handlers() {
    // In a forked process, the lock may belong to a thread that is not there.
    let handlers = HANDLERS.try_lock().map(|mut all| std::mem::take(&mut *all));
    for handler in handlers.unwrap_or_default().into_iter().rev() {
        let _ = std::panic::catch_unwind(handler);
    }
}

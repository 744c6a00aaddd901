//! How an API that is built over the driver, as the runtime API is, gets a say in its messages.

use deviceemu_core::Source;
use std::backtrace::Backtrace;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::OnceLock;

/// What the program calls in place of the driver.
pub trait Frontend: Sync {
    /// The program's call that this thread is in, as a message should name it.
    fn call(&self) -> Option<String>;
    /// Puts a message into the words of the program's language.
    fn reword(&self, text: &str) -> String;
    /// Whether this thread is launching a library's kernel, which has no line of the reader's.
    fn launches_for_library(&self) -> bool;
    /// While this thread loads a module, an earlier one whose `__managed__` variables it shares.
    fn twin_module(&self) -> Option<u64>;
    /// The innermost line of the reader's own on a host thread's stack.
    fn own_line(&self, stack: &Backtrace) -> Option<Source>;
}

static FRONTEND: OnceLock<&dyn Frontend> = OnceLock::new();
static FAILED: AtomicBool = AtomicBool::new(false);

pub fn attach(frontend: &'static dyn Frontend) {
    FRONTEND.get_or_init(|| frontend);
}

pub fn attached() -> Option<&'static dyn Frontend> {
    FRONTEND.get().copied()
}

pub fn reword(text: &str) -> String {
    attached().map_or_else(|| text.into(), |frontend| frontend.reword(text))
}

/// Notes that an error was found, or that the program needed something that the emulator lacks.
pub fn fail() {
    FAILED.store(true, Relaxed);
}

pub fn has_failed() -> bool {
    FAILED.load(Relaxed)
}

//! The program's side of things: which call it is in, its own lines, its crashes and its end.

mod crash;
mod exit;
pub mod heap;
pub mod stack;
pub mod unchecked;
mod words;

use deviceemu::inside::{attach, Frontend};
use deviceemu_core::Source;
use std::backtrace::Backtrace;
use std::cell::Cell;
use std::sync::Once;

thread_local! {
    /// The runtime call that this thread is in.
    pub static CALL: Cell<Option<&'static str>> = const { Cell::new(None) };
    /// Whether that call launches a kernel of Thrust's or CUB's.
    pub static IS_LIBRARYS: Cell<bool> = const { Cell::new(false) };
}

struct Runtime;

impl Frontend for Runtime {
    fn call(&self) -> Option<String> {
        let call = CALL.get()?;
        Some(match stack::own_line(&Backtrace::force_capture()) {
            Some(Source { file, line, .. }) => format!("{}:{line}: {call}", file.path),
            None => call.into(),
        })
    }

    fn reword(&self, text: &str) -> String {
        words::for_cpp(text)
    }

    fn launches_for_library(&self) -> bool {
        IS_LIBRARYS.get()
    }

    fn twin_module(&self) -> Option<u64> {
        super::registry::TWIN.get()
    }

    fn own_line(&self, stack: &Backtrace) -> Option<Source> {
        stack::own_line(stack)
    }
}

/// From here on, the process is treated as a C++ program. One that uses only the driver, such as
/// Python, keeps its own signals and its own exit code.
pub fn adopt() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        attach(&Runtime);
        crash::watch();
        exit::watch();
    });
}

/// Says why this thread's call fails.
pub fn explain(reason: &str) {
    let call = Runtime.call().unwrap_or_default();
    deviceemu::inside::say(&format!("deviceemu: {call}: {reason}\n"));
}

//! The C boundary. No panic crosses it.

use super::driver::{fail, PER_THREAD};
use super::error::{self, because, Code, Result};
use super::host::{self, CALL};
use std::panic::{catch_unwind, AssertUnwindSafe};

/// Runs one call, and keeps its error as the thread's last.
pub fn enter(name: &'static str, per_thread: bool, call: &mut dyn FnMut() -> Result) -> Code {
    host::adopt();
    PER_THREAD.set(per_thread);
    CALL.set(Some(name));
    let bug = "the emulator failed; this is a bug in it, not in your program";
    let outcome = catch_unwind(AssertUnwindSafe(call));
    let failure = outcome
        .unwrap_or_else(|_| Err(because(error::UNKNOWN, bug)))
        .err();
    if let Some(reason) = failure.as_ref().and_then(|error| error.reason.as_ref()) {
        host::explain(reason);
    }
    CALL.set(None);
    let code = failure.map_or(0, |error| error.code);
    if matches!(code, error::NOT_SUPPORTED | error::UNKNOWN) {
        fail();
    }
    if !matches!(code, 0 | error::NOT_READY) {
        error::LAST.set(code);
    }
    code
}

/// Exports calls. The function before the list runs before each, to give it what it needs.
///
/// A suffix in brackets exports a call a second time, with the null stream meaning the thread's
/// own. Handles and device addresses are `u64`, and pointers are the driver's `In` and `Out`.
macro_rules! calls {
    ($prepare:path: $($name:ident $parameters:tt $([$suffix:ident])? => $run:expr;)*) => {$(
        calls!(@both $prepare, $name $parameters [$($suffix)?] $run);
    )*};
    (@both $prepare:path, $name:ident $parameters:tt [$($suffix:ident)?] $run:expr) => {
        calls!(@one $prepare, $name $parameters [] false, $run);
        $(calls!(@one $prepare, $name $parameters [$suffix] true, $run);)?
    };
    (@one $prepare:path, $name:ident ($($parameter:ident: $type:ty),*) [$($suffix:ident)?] $per_thread:literal, $run:expr) => {
        const _: () = {
            #[export_name = concat!(stringify!($name) $(, "_", stringify!($suffix))?)]
            extern "C" fn call($($parameter: $type),*) -> u32 {
                $crate::runtime::entry::enter(stringify!($name), $per_thread, &mut || {
                    $prepare()?;
                    $run?;
                    Ok(())
                })
            }
        };
    };
}

//! The exit code of a program in which an error was found is never 0.

use super::{unchecked, words};
use deviceemu::inside::has_failed;
use std::ffi::{c_int, c_void};
use std::sync::{LazyLock, OnceLock};

/// `run` sets this, so that a program which uses only the driver is treated like any other.
const RUN_VARIABLE: &str = "DEVICEEMU_RUN";

/// The process that is watched. One that is forked from it has found nothing of its own.
static PROCESS: OnceLock<u32> = OnceLock::new();

extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
}

/// The loader calls this before the program can register a handler, so ours is called last.
#[used]
#[link_section = ".init_array"]
static CONSTRUCTOR: extern "C" fn() = start;

extern "C" fn start() {
    // SAFETY: the handler lives as long as the process.
    unsafe { on_exit(end, std::ptr::null_mut()) };
    if std::env::var_os(RUN_VARIABLE).is_some() {
        watch();
    }
}

pub fn watch() {
    LazyLock::force(&words::FOLDER);
    PROCESS.get_or_init(std::process::id);
}

/// Gives the last warnings, and the exit code to use in place of the program's.
fn last_words(code: c_int) -> c_int {
    if PROCESS.get() != Some(&std::process::id()) {
        return code;
    }
    unchecked::warn();
    // The system keeps only the low byte.
    if code as u8 == 0 && has_failed() {
        1
    } else {
        code
    }
}

extern "C" fn end(code: c_int, _: *mut c_void) {
    let ours = last_words(code);
    if ours != code {
        // SAFETY: the C library lets a handler call `exit` again, and goes on with the new code.
        unsafe { libc::exit(ours) }
    }
}

/// A program that is linked with this library finds it before the C library's.
#[no_mangle]
extern "C" fn _exit(code: c_int) -> ! {
    loop {
        // SAFETY: it ends the process.
        unsafe { libc::syscall(libc::SYS_exit_group, last_words(code)) };
    }
}

#[no_mangle]
extern "C" fn _Exit(code: c_int) -> ! {
    _exit(code)
}

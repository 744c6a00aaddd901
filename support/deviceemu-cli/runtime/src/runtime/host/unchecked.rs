//! Launches that failed, until their thread asks for its last error.

use super::stack::own_line;
use crate::runtime::error::{texts, Code};
use deviceemu::inside::report;
use deviceemu_core::finding::HostMistake;
use std::backtrace::Backtrace;
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Failed {
    thread: libc::pthread_t,
    kernel: String,
    code: Code,
    stack: Backtrace,
}

fn failed() -> MutexGuard<'static, Vec<Failed>> {
    static FAILED: Mutex<Vec<Failed>> = Mutex::new(Vec::new());
    FAILED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: it asks nothing of its caller, and works even as a thread ends.
    unsafe { libc::pthread_self() }
}

pub fn add(kernel: String, code: Code) {
    let (mut failed, thread) = (failed(), this_thread());
    if !(failed.iter()).any(|one| one.thread == thread && one.kernel == kernel) {
        failed.push(Failed {
            thread,
            kernel,
            code,
            stack: Backtrace::force_capture(),
        });
    }
}

/// This thread has asked.
pub fn checked() {
    failed().retain(|one| one.thread != this_thread());
}

/// The process is ending, so nobody will ask now.
pub fn warn() {
    for one in std::mem::take(&mut *failed()) {
        let mistake = HostMistake::UncheckedLaunch {
            kernel: one.kernel.into(),
            error: texts(one.code)[1].to_string_lossy().into(),
        };
        report(mistake, own_line(&one.stack));
    }
}

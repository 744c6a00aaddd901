//! Explaining a crash of the host's code, above all one at a device pointer.
//!
//! The handler allocates and reads files, which a handler may not. The process is lost already, so
//! the worst that can come of it is a wait for a lock, and an alarm ends that.

use super::{stack::own_line, unchecked, CALL};
use deviceemu::inside::{device_memory_at, report, say};
use deviceemu_core::finding::HostMistake;
use std::backtrace::Backtrace;
use std::ffi::{c_int, c_void};

const SIGNALS: [c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT];
/// The handler has a stack of its own, since the crash may be that the program's is full.
const STACK_BYTES: usize = 1 << 20;
const PATIENCE_SECONDS: u32 = 8;

/// Handles each signal that the program does not handle itself.
pub fn watch() {
    static mut STACK: [u8; STACK_BYTES] = [0; STACK_BYTES];
    // SAFETY: all zeros are a valid `sigaction`, and this is called once, so one thread has the stack.
    unsafe {
        let stack = libc::stack_t {
            ss_sp: (&raw mut STACK).cast(),
            ss_flags: 0,
            ss_size: STACK_BYTES,
        };
        libc::sigaltstack(&stack, std::ptr::null_mut());
        for signal in SIGNALS {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            if action.sa_sigaction == libc::SIG_DFL {
                action.sa_sigaction = handle as *const () as usize;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
}

unsafe extern "C" fn handle(signal: c_int, info: &libc::siginfo_t, context: *mut c_void) {
    libc::signal(libc::SIGALRM, give_up as *const () as usize);
    libc::alarm(PATIENCE_SECONDS);
    unchecked::warn();
    if signal != libc::SIGABRT && info.si_code > 0 {
        explain(&suspects(info, context));
    }
    libc::raise(signal);
}

/// The crash was inside `malloc`, which holds a lock that the handler needs.
unsafe extern "C" fn give_up(_: c_int) {
    let words = "deviceemu: the host's code crashed, probably because it wrote past the end of a buffer earlier\n";
    libc::write(libc::STDERR_FILENO, words.as_ptr().cast(), words.len());
    libc::signal(libc::SIGABRT, libc::SIG_DFL);
    libc::abort();
}

/// The addresses that the faulting instruction may have used.
unsafe fn suspects(info: &libc::siginfo_t, context: *mut c_void) -> Vec<u64> {
    // The emulator's device addresses are ones that no x86 process can have, and for those the
    // processor does not say which was used. It is in one of the registers.
    #[cfg(target_arch = "x86_64")]
    if info.si_code == libc::SI_KERNEL {
        let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        let general = &registers[..libc::REG_RSP as usize];
        return general.iter().map(|&value| value as u64).collect();
    }
    let _ = context;
    vec![info.si_addr() as u64]
}

fn explain(addresses: &[u64]) {
    let line = own_line(&Backtrace::force_capture());
    let mut regions: Vec<_> = addresses
        .iter()
        .copied()
        .filter_map(device_memory_at)
        .collect();
    regions.dedup();
    if !regions.is_empty() {
        let region = regions.pop().filter(|_| regions.is_empty());
        return report(HostMistake::DevicePointer { region }, line);
    }
    let place = line.map(|source| format!(" {}:{}:", source.file.path, source.line));
    let what = match CALL.get() {
        Some(call) => format!(
            "in `{call}`: check that its pointers to the host's memory are set, \
             and that there is room for the size that it was given"
        ),
        None => "at a bad address: look for a null or freed pointer, an index past an array, \
                 or an array that is too large for the stack"
            .into(),
    };
    let place = place.unwrap_or_default();
    say(&format!(
        "deviceemu:{place} the host's code crashed {what}\n"
    ));
}

//! The `libcuda` that `install` loads: nothing but exports that lead back to the emulator.

// Without the standard library it is a few kilobytes. Other systems' linkers want their runtime.
#![cfg_attr(target_os = "linux", no_std)]

#[allow(non_snake_case)]
mod exports;

static mut ENTRY_POINT: fn(usize) -> *const () = |_| core::ptr::null();

#[no_mangle]
#[allow(improper_ctypes_definitions)] // both sides come from one run of one compiler
extern "C" fn deviceemu_attach(entry_point: fn(usize) -> *const ()) {
    // SAFETY: `install` calls this under its lock, before anything can call an export.
    unsafe { ENTRY_POINT = entry_point }
}

/// On Windows, `std::process::exit` calls the exit handlers of libraries, and not the program's.
#[cfg(windows)]
#[no_mangle]
extern "C" fn deviceemu_at_exit(handler: extern "C" fn()) {
    extern "C" {
        fn atexit(handler: extern "C" fn()) -> i32;
    }
    // SAFETY: the handler is the program's, which outlasts this library.
    unsafe { atexit(handler) };
}

fn entry_point(index: usize) -> *const () {
    // SAFETY: it is not written again.
    unsafe { ENTRY_POINT(index) }
}

/// Nothing here can panic.
#[cfg(target_os = "linux")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

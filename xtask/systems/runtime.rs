//! The little of Microsoft's C runtime that is linked into every program, and that wine lacks.
//! The rest is `ucrtbase.dll`, which wine has.

#![no_std]
#![allow(non_upper_case_globals)]

use core::ffi::c_void;

type Function = Option<extern "C" fn()>;

extern "C" {
    fn main(count: i32, words: *const *const u8) -> i32;
    fn exit(code: i32) -> !;
    fn _initterm(first: *const Function, last: *const Function);
    fn _crt_atexit(handler: Function) -> i32;
    fn _register_onexit_function(table: *mut [usize; 3], handler: Function) -> i32;
    fn _execute_onexit_table(table: *mut [usize; 3]) -> i32;
}

// The linker sorts sections by name, so each pair marks the ends of a list that others add to.
#[link_section = ".CRT$XCA"]
static FIRST_CONSTRUCTOR: Function = None;
#[link_section = ".CRT$XCZ"]
static LAST_CONSTRUCTOR: Function = None;
#[link_section = ".CRT$XLA"]
static BEFORE_THREAD_CALLBACKS: Function = None;
#[used]
#[link_section = ".CRT$XLZ"]
static AFTER_THREAD_CALLBACKS: Function = None;
#[link_section = ".tls"]
static mut FIRST_THREAD_LOCAL: u8 = 0;
#[link_section = ".tls$ZZZ"]
static mut LAST_THREAD_LOCAL: u8 = 0;

#[no_mangle]
static mut _tls_index: u32 = 0;
/// An `IMAGE_TLS_DIRECTORY64`, from which the loader makes each thread's variables.
#[no_mangle]
static mut _tls_used: [*const c_void; 5] = [
    (&raw const FIRST_THREAD_LOCAL).cast(),
    (&raw const LAST_THREAD_LOCAL).cast(),
    (&raw const _tls_index).cast(),
    (&raw const BEFORE_THREAD_CALLBACKS).wrapping_add(1).cast(),
    core::ptr::null(),
];

// The compiler refers to these two, and nothing reads them.
#[no_mangle]
static _fltused: i32 = 0;
#[export_name = "??_7type_info@@6B@"]
static TYPE_INFO: usize = 0;

/// A library's exit handlers run when it is unloaded, and a program's when it calls `exit`.
static mut IS_LIBRARY: bool = false;
static mut LIBRARY_HANDLERS: [usize; 3] = [0; 3];

#[no_mangle]
unsafe extern "C" fn atexit(handler: Function) -> i32 {
    match IS_LIBRARY {
        true => _register_onexit_function(&raw mut LIBRARY_HANDLERS, handler),
        false => _crt_atexit(handler),
    }
}

/// Where a program starts. Rust asks the system for its arguments.
#[no_mangle]
unsafe extern "C" fn mainCRTStartup() -> ! {
    _initterm(&raw const FIRST_CONSTRUCTOR, &raw const LAST_CONSTRUCTOR);
    exit(main(0, core::ptr::null()))
}

/// Called as a library is loaded, with a `reason` of 1, and as it is unloaded, with 0.
#[no_mangle]
unsafe extern "C" fn _DllMainCRTStartup(_: *const c_void, reason: u32, _: *const c_void) -> i32 {
    if reason == 1 {
        IS_LIBRARY = true;
        _initterm(&raw const FIRST_CONSTRUCTOR, &raw const LAST_CONSTRUCTOR);
    } else if reason == 0 {
        _execute_onexit_table(&raw mut LIBRARY_HANDLERS);
    }
    1
}

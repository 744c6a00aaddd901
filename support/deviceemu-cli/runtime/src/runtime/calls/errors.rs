//! Asking about errors. These calls never fail, and start nothing.

use crate::runtime::error::{texts, Code, LAST};
use crate::runtime::host::unchecked;
use std::ffi::c_char;

#[no_mangle]
extern "C" fn cudaGetLastError() -> Code {
    unchecked::checked();
    LAST.take()
}

#[no_mangle]
extern "C" fn cudaPeekAtLastError() -> Code {
    unchecked::checked();
    LAST.get()
}

#[no_mangle]
extern "C" fn cudaGetErrorName(code: Code) -> *const c_char {
    texts(code)[0].as_ptr()
}

#[no_mangle]
extern "C" fn cudaGetErrorString(code: Code) -> *const c_char {
    texts(code)[1].as_ptr()
}

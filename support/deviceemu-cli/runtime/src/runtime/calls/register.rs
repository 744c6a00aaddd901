//! The calls that nvcc adds to a program, to tell of its kernels and variables before `main`.
//!
//! `crt/host_runtime.h` declares them. Some have more parameters than are read here.

use crate::runtime::context::in_context;
use crate::runtime::driver::{In, Text};
use crate::runtime::entry::enter;
use crate::runtime::error::Result;
use crate::runtime::fat_binary::Wrapper;
use crate::runtime::host;
use crate::runtime::registry::registry;

#[no_mangle]
extern "C" fn __cudaRegisterFatBinary(wrapper: In<Wrapper>) -> u64 {
    host::adopt();
    wrapper
        .get()
        .map_or(0, |wrapper| registry().add_binary(wrapper))
}

#[no_mangle]
extern "C" fn __cudaRegisterFatBinaryEnd(_handle: u64) {}

/// A binary is kept to the end, since a destructor that runs later may still launch its kernels.
#[no_mangle]
extern "C" fn __cudaUnregisterFatBinary(_handle: u64) {}

/// The host is about to use a `__managed__` variable.
#[no_mangle]
extern "C" fn __cudaInitModule(handle: u64) -> bool {
    let mut load = || in_context().and_then(|()| registry().load(handle));
    enter("a `__managed__` variable", false, &mut load) == 0
}

fn nothing() -> Result {
    Ok(())
}

calls! { nothing:
    __cudaRegisterFunction(handle: u64, address: u64, _code: u64, name: Text) => registry().add_kernel(handle, address, name);
    __cudaRegisterVar(handle: u64, address: u64, _device: u64, name: Text) => registry().add_variable(handle, address, name);
    __cudaRegisterManagedVar(handle: u64, pointer: u64, _device: u64, name: Text) => registry().add_managed(handle, pointer, name);
}

//! The emulator as one shared library, which stands for both `libcuda` and `libcudart`.
//!
//! It exports the driver's calls on every system, and on Linux the runtime's too. The runtime is
//! written from NVIDIA's public headers and documentation, over the driver's public calls.

#![allow(non_snake_case)]

mod exports {
    include!(concat!(env!("DEVICEEMU_SHIM"), "/exports.rs"));
}

#[cfg(target_os = "linux")]
mod runtime;

use deviceemu::inside::entry_point;

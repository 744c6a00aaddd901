//! The emulator as a whole `libcuda.so`, for any program: what `cargo xtask emulate` runs on.

#[path = "../shim/exports.rs"]
mod exports;

use deviceemu::entry_point;

//! What a crate that `new` made adds to cudarc: a device to run on, and checked launches.
//!
//! A driver is given only the addresses of a launch's arguments, so neither a GPU nor the emulator
//! can tell that an `f64` stands where the kernel takes a `float`. The package `deviceemu-build`
//! therefore notes each kernel's parameters, and a [`Launch`] compares its arguments with them.
//!
//! [`open`] a device, load a [`kernel`], and launch it as in cudarc, with [`CheckedLaunch`] in scope.

#![warn(missing_docs)]

mod argument;
mod check;
mod launch;
mod layout;
mod module;
mod signature;

use std::env;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use book_lab::{Choice, Device};
use cudarc::driver::CudaContext;

pub use argument::Argument;
pub use launch::{CheckedLaunch, Launch};
#[doc(hidden)]
pub use layout::Struct;
pub use module::{kernel, Kernel, Kernels, Module};

/// Opens the first GPU, or the emulator if there is none, and says which on standard error.
///
/// The variable `RUN_ON` overrides the choice: `gpu`, `emu` or `auto`. Call this before any other
/// use of cudarc. It can be called again, so each test can begin with it.
pub fn open() -> Result<Arc<CudaContext>> {
    static HAS_CHOSEN: Mutex<bool> = Mutex::new(false);
    let mut has_chosen = HAS_CHOSEN.lock().unwrap_or_else(PoisonError::into_inner);
    if *has_chosen {
        return Ok(CudaContext::new(0)?);
    }
    let choice = match env::var_os("RUN_ON").filter(|name| !name.is_empty()) {
        Some(name) => name.to_string_lossy().parse().context("RUN_ON")?,
        None => Choice::Auto,
    };
    let device = Device::open(choice)?;
    *has_chosen = true;
    // Unlike `eprintln!`, this shows in a test that passes.
    let _ = writeln!(io::stderr(), "Device: {}", device.name);
    Ok(device.ctx)
}

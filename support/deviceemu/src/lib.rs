//! A CUDA driver that runs PTX on the CPU, and reports the mistakes that a GPU hides.
//!
//! ```
//! deviceemu::install()?;
//! let context = cudarc::driver::CudaContext::new(0)?;
//! assert!(context.name()?.starts_with(deviceemu::DEVICE_NAME));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Recording`] gives a program its findings, counts and traces as types. To run PTX with no driver
//! at all, use the package `deviceemu-core`, which this one is made of.
//!
//! | variable | meaning |
//! |---|---|
//! | `DEVICEEMU_DEVICES` | the number of devices; 2 |
//! | `DEVICEEMU_CAPABILITY` | their compute capability; `9.0` |
//! | `DEVICEEMU_MEMORY` | each device's bytes; `4G` |
//! | `DEVICEEMU_CHECK` | `on`: a finding fails the next synchronisation; `warn`: print it and go on; `off` |
//! | `DEVICEEMU_REPORT` | a file to which each finding is appended as a line of JSON |
//! | `DEVICEEMU_BUDGET` | the steps without a block finishing that count as a hang; `2G` |
//! | `DEVICEEMU_CORES` | the most cores that a kernel runs on; all |
//! | `DEVICEEMU_SOURCES` | the folder that the PTX's paths of source files start from |
//! | `DEVICEEMU_SUBSTITUTES` | a folder whose `NAME.ptx` is loaded in place of PTX that came from `NAME.cu` |
//! | `DEVICEEMU_PROFILE` | `1`: as the process ends, print what each line of each kernel did, in counts |
//! | `DEVICEEMU_PROFILE_REPORT` | a file to which each launch's counts are appended as a line of JSON |
//! | `DEVICEEMU_TRACE` | a file to which each access of each warp is appended as a line of JSON |
//! | `DEVICEEMU_WORK_REPORT` | a file to which each copy and launch is appended, for the book's pages; its format may change |
//!
//! `CUDA_VISIBLE_DEVICES` and `CUDA_LAUNCH_BLOCKING` do what they do with NVIDIA's driver.

// The layers, lowest first. Each imports only those before it.
mod ffi;

mod capability;
mod frontend;
mod visible;

mod settings;
mod sources;
mod streams;

mod report;

mod driver;

mod entry;

mod install;

pub use deviceemu_core::{finding, profile, AccessKind, Shape, SourceLine};
pub use driver::calls::device::DEVICE_NAME;
pub use install::install;
pub use report::{Recorded, RecordedLaunch, RecordedWork, Recording};
pub use settings::{chosen_checks, keep_devices_visible, set_checks, set_profile, Checks};

/// For the libraries that are made of this package; no part of its interface.
#[doc(hidden)]
pub mod inside {
    pub use crate::driver::for_frontend::*;
    pub use crate::entry::entry_point;
    pub use crate::ffi::*;
    pub use crate::frontend::{attach, fail, has_failed, Frontend};
    pub use crate::report::say;
}

//! The core's refusals, in the words that a chapter's program gets from the driver and `book-lab`.

use anyhow::anyhow;
use deviceemu_core::finding::Failure;
use deviceemu_core::{Error, Kernel, PtxCause};

use crate::verdict::{News, Tell};

const INVALID_VALUE: &str = "an argument is not valid (CUDA_ERROR_INVALID_VALUE)";
pub const OUT_OF_MEMORY: &str = "out of memory (CUDA_ERROR_OUT_OF_MEMORY)";
const INVALID_PTX: &str = "the PTX is not valid (CUDA_ERROR_INVALID_PTX)";
const ASSERT: &str = "an assertion failed in a kernel (CUDA_ERROR_ASSERT)";
const LAUNCH_FAILED: &str = "a kernel failed (CUDA_ERROR_LAUNCH_FAILED)";
const NOT_SUPPORTED: &str = "the emulator does not support this (CUDA_ERROR_NOT_SUPPORTED)";

/// Prints why the driver's `call` would be refused.
pub fn explain(call: &str, reason: impl std::fmt::Display, tell: Tell) {
    tell(News::Printed(
        format!("deviceemu: {call}: {reason}\n").as_bytes(),
    ));
}

/// Prints that, and gives the error that the call would end in.
pub fn refused(call: &str, error: &Error, tell: Tell) -> anyhow::Error {
    explain(call, error, tell);
    anyhow!(match error {
        Error::Ptx(error) if error.cause == PtxCause::Unsupported => NOT_SUPPORTED,
        Error::Ptx(_) => INVALID_PTX,
        Error::OutOfMemory(_) => OUT_OF_MEMORY,
        Error::Unsupported { .. } => NOT_SUPPORTED,
        _ => INVALID_VALUE,
    })
}

/// The same, for a kernel that began and could not go on.
pub fn stopped(kernel: &Kernel, failure: &Failure, tell: Tell) -> anyhow::Error {
    explain(&format!("kernel `{}`", kernel.name()), failure, tell);
    anyhow!(match failure {
        Failure::Assert => ASSERT,
        Failure::Unsupported(_) => NOT_SUPPORTED,
        Failure::OutOfMemory => OUT_OF_MEMORY,
        _ => LAUNCH_FAILED,
    })
}

/// Says that none of the `known` kernels has this name.
pub fn no_kernel(name: &str, known: &[&str]) -> String {
    let all = match known {
        [] => "no kernels".into(),
        _ => known.join(", "),
    };
    let mut message = format!("there is no kernel named `{name}`; the module has {all}");
    // C++ writes a name as its length and then its letters: `add` becomes `_Z3addPf`.
    let encoded = format!("{}{name}", name.len());
    let is_mangled = |kernel: &&&str| kernel.starts_with("_Z") && kernel.contains(&encoded);
    if let Some(kernel) = known.iter().find(is_mangled) {
        message += &format!(". C++ renamed it `{kernel}`: declare it `extern \"C\"`");
    }
    message
}

#[test]
fn the_words_are_the_drivers() {
    use cudarc::driver::{sys::CUresult::*, DriverError};

    let device = book_lab::Device::open(book_lab::Choice::Emu).unwrap();
    for (words, code) in [
        (INVALID_VALUE, CUDA_ERROR_INVALID_VALUE),
        (OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY),
        (INVALID_PTX, CUDA_ERROR_INVALID_PTX),
        (ASSERT, CUDA_ERROR_ASSERT),
        (LAUNCH_FAILED, CUDA_ERROR_LAUNCH_FAILED),
        (NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED),
    ] {
        assert_eq!(words, book_lab::describe(&DriverError(code).into()));
    }
    let ptx = ".version 8.0\n.target sm_70\n.address_size 64\n.entry _Z3addv() { ret; }";
    let missing = book_lab::kernel(&device.ctx, ptx, "add").unwrap_err();
    assert_eq!(no_kernel("add", &["_Z3addv"]), missing.to_string());
}

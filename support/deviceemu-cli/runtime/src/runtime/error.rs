//! The runtime's error codes, and each thread's last error.

use deviceemu::inside::Refusal;
use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::LazyLock;

/// A `cudaError_t`. The driver's codes have the same numbers.
pub type Code = u32;

pub const INVALID_VALUE: Code = 1;
pub const INVALID_CONFIGURATION: Code = 9;
pub const INVALID_PITCH: Code = 12;
pub const INVALID_SYMBOL: Code = 13;
pub const INVALID_CHANNELS: Code = 20;
pub const INVALID_DIRECTION: Code = 21;
pub const INVALID_FILTER: Code = 26;
pub const INVALID_NORM: Code = 27;
pub const MISSING_CONFIGURATION: Code = 52;
pub const INVALID_FUNCTION: Code = 98;
pub const NO_KERNEL_IMAGE: Code = 209;
pub const INVALID_HANDLE: Code = 400;
pub const NOT_READY: Code = 600;
pub const NOT_SUPPORTED: Code = 801;
pub const UNKNOWN: Code = 999;

/// A failed call, and what to tell the reader about it that the code cannot.
#[derive(Clone)]
pub struct Error {
    pub code: Code,
    pub reason: Option<String>,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl From<Code> for Error {
    fn from(code: Code) -> Self {
        Self { code, reason: None }
    }
}

impl From<Refusal> for Error {
    fn from(Refusal { status, reason }: Refusal) -> Self {
        let code = status as Code;
        Self { code, reason }
    }
}

pub fn because(code: Code, reason: impl Into<String>) -> Error {
    let reason = Some(reason.into());
    Error { code, reason }
}

/// Fails with `code` unless `condition` holds.
pub fn require(condition: bool, code: Code) -> Result {
    condition.then_some(()).ok_or(code.into())
}

thread_local! {
    pub static LAST: Cell<Code> = const { Cell::new(0) };
}

/// A code's name and its meaning, as NVIDIA's runtime gives them: programs print and compare these.
pub fn texts(code: Code) -> [&'static CStr; 2] {
    static TEXTS: LazyLock<HashMap<Code, [CString; 2]>> = LazyLock::new(|| {
        let entry = |line: &str| {
            let mut fields = line.splitn(3, ' ');
            let code = fields.next()?.parse().ok()?;
            let mut text = || CString::new(fields.next()?).ok();
            Some((code, [text()?, text()?]))
        };
        let lines = include_str!("errors.txt").lines();
        lines.filter_map(entry).collect()
    });
    match TEXTS.get(&code) {
        Some([name, meaning]) => [name, meaning],
        None => [c"unrecognized error code"; 2],
    }
}

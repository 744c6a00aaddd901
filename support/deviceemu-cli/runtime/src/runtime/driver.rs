//! The driver's calls, as Rust functions that return a [`Result`].

#![allow(dead_code, clippy::too_many_arguments)]

use super::error::Result;
pub use deviceemu::inside::*;
use std::cell::Cell;

thread_local! {
    /// Whether the call in progress takes the null stream for this thread's own.
    pub static PER_THREAD: Cell<bool> = const { Cell::new(false) };
}

macro_rules! calls {
    ($($name:ident($($parameter:ident: $type:ty),*) [$since:literal $(, $suffix:ident)?] => $run:expr;)*) => {
        #[allow(non_camel_case_types)]
        enum Index { Missing, $($name),* }
        $(pub fn $name($($parameter: $type),*) -> Result {
            let entry = entry_point(2 * Index::$name as usize + usize::from(PER_THREAD.get()));
            // SAFETY: the driver's function is made from this same declaration.
            let code = unsafe { std::mem::transmute::<*const (), unsafe extern "C" fn($($type),*) -> u32>(entry)($($parameter),*) };
            super::error::require(code == 0, code)
        })*
    };
}
include!(concat!(env!("DEVICEEMU_SHIM"), "/calls.rs"));

/// What a call writes through its pointer.
pub fn get<T: Default>(call: impl FnOnce(Out<T>) -> Result) -> Result<T> {
    let mut value = T::default();
    call(Out::from(&mut value)).map(|()| value)
}

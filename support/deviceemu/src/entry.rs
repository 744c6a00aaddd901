//! The C boundary. No panic crosses it.

#![allow(non_snake_case)]

use crate::driver::calls::{capture, context, device, graph::listed, node::Given};
use crate::driver::{current, init, Session};
use crate::ffi::{self, *};
use crate::frontend;
use crate::report::say;
use std::panic::{catch_unwind, AssertUnwindSafe};

/// A call that needs no driver yet.
fn free(result: Result) -> Result {
    result
}

/// Runs a call under the driver's lock.
fn with(call: impl FnOnce(&mut Session) -> Result) -> Result {
    if current::runs_host_functions() {
        return Err(Status::NotPermitted.because("a host function must not call CUDA"));
    }
    call(&mut Session::open()?)
}

fn guard(name: &str, call: &mut dyn FnMut() -> Result) -> u32 {
    let failed = |_| {
        Err(Status::Unknown
            .because("the emulator failed; this is a bug in it, not in your program"))
    };
    let Err(refusal) = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(failed) else {
        return 0;
    };
    if let Some(reason) = refusal.reason {
        let call = frontend::attached().and_then(|frontend| frontend.call());
        let call = call.as_deref().or(name.split('_').next());
        say(&format!("deviceemu: {}: {reason}\n", call.unwrap_or(name)));
        if matches!(refusal.status, Status::NotSupported | Status::Unknown) {
            frontend::fail();
        }
    }
    refusal.status as u32
}

fn refuse(name: &str) -> u32 {
    guard(name, &mut || {
        Err(Status::NotSupported.because("the emulator does not support this call"))
    })
}

unsafe extern "C" fn missing(name: Text) -> u32 {
    refuse(&name.get().unwrap_or_default())
}

/// One form of a call, such as `cuMemAlloc_v2`.
struct Form {
    name: &'static str,
    /// The version of CUDA that brought it.
    since: i32,
    /// Its function, and then, if it uses a stream, the one for a default stream per thread.
    functions: &'static [*const ()],
}

impl Form {
    fn function(&self, per_thread: bool) -> *const () {
        self.functions[usize::from(per_thread && self.functions.len() > 1)]
    }
}

macro_rules! calls {
    ($($name:ident($($parameter:ident: $type:ty),*) [$since:literal $(, $suffix:ident)?] => $run:expr;)*) => {
        $(unsafe extern "C" fn $name<const PER_THREAD: bool>($($parameter: $type),*) -> u32 {
            // Apart from the generic function, so that it is compiled once.
            #[allow(clippy::too_many_arguments)]
            fn run($($parameter: $type),*) -> u32 {
                guard(stringify!($name), &mut || $run)
            }
            current::set_default_stream_per_thread(PER_THREAD);
            run($($parameter),*)
        })*

        const FORMS: &[Form] = &[$(Form {
            name: stringify!($name),
            since: $since,
            functions: &[
                $name::<false> as *const (),
                $({ let $suffix = $name::<true>; $suffix as *const () })?
            ],
        }),*];
    };
}
include!("../shim/calls.rs");

macro_rules! missing {
    ($($name:ident)*) => {
        const MISSING: &[(&str, extern "C" fn() -> u32)] = &[$((stringify!($name), {
            extern "C" fn refused() -> u32 {
                refuse(stringify!($name))
            }
            refused
        })),*];
    };
}
include!("../shim/missing.rs");

/// The function for any missing call at `index` 0, and at `2 * n` for the `n`th call of
/// `shim/calls.rs`. One more gives that call with a default stream per thread.
pub fn entry_point(index: usize) -> *const () {
    match index / 2 {
        0 => missing as *const (),
        number => FORMS[number - 1].function(index % 2 == 1),
    }
}

/// Gives a code's name for `which` 0, and its meaning for 1.
fn describe(code: u32, out: Out<*const u8>, which: usize) -> Result {
    let found = ffi::texts(code);
    out.put(found.map_or(std::ptr::null(), |texts| texts[which].as_ptr()))?;
    Status::InvalidValue.unless(found.is_some())
}

/// The newest form of a call that CUDA `version` had. A missing call is found too, and fails.
fn proc_address(
    name: Text,
    out: Out<*const ()>,
    version: i32,
    flags: u64,
    outcome: Out<u32>,
) -> Result {
    const PER_THREAD_DEFAULT_STREAM: u64 = 2;
    const FOUND: u32 = 0;
    const UNKNOWN: u32 = 1;
    const TOO_NEW: u32 = 2;

    Status::InvalidValue.unless(version <= device::DRIVER_VERSION && flags <= 3)?;
    let name = name.get()?;
    let is_named = |form: &str| form.split('_').next() == Some(&name);
    let mut forms = FORMS.iter().filter(|form| is_named(form.name));
    let known = forms.clone().filter(|form| form.since <= version);
    let (function, result) = if let Some(form) = known.max_by_key(|form| form.since) {
        (form.function(flags & PER_THREAD_DEFAULT_STREAM != 0), FOUND)
    } else if forms.next().is_some() {
        (std::ptr::null(), TOO_NEW)
    } else if let Some((_, refused)) = MISSING.iter().find(|(form, _)| is_named(form)) {
        (*refused as *const (), FOUND)
    } else {
        (std::ptr::null(), UNKNOWN)
    };
    outcome.offer(result);
    out.put(function)
}

/// NVIDIA's own libraries ask for private tables of functions. Most cannot go on without theirs,
/// but NVRTC can, so its request is refused in silence.
fn export_table(id: In<[u8; 16]>) -> Result {
    const NVRTC: u128 = 0xda9151d3_3ae6_cc41_a5c0_4f26d533e328;
    Status::NotSupported.unless(id.get()? != NVRTC.to_be_bytes())?;
    Err(Status::NotSupported.because(
        "the emulator does not support this call, which NVIDIA's runtime and binary libraries make: \
         build the program again under `run` or `emulate`, without cuBLAS and its kind",
    ))
}

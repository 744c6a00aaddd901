//! The context that appears when a call first needs one: the primary context of the thread's device.

use super::driver::*;
use super::error::{Result, INVALID_VALUE};
use super::registry::registry;
use std::cell::Cell;
use std::sync::LazyLock;

thread_local! {
    static CHOSEN: Cell<i32> = const { Cell::new(0) };
}

/// For a call that needs the driver, and no context.
pub fn driver_only() -> Result {
    // A setting that makes no sense is named once, and the run cannot count as a pass.
    static STARTED: LazyLock<Result> = LazyLock::new(|| cuInit(0));
    STARTED.clone().inspect_err(|error| {
        if error.code == INVALID_VALUE {
            fail();
        }
    })
}

/// For a call that works in a context. One that the driver API made current will do.
pub fn in_context() -> Result {
    driver_only()?;
    // It fails if there is none, or if the device has been reset since.
    get(cuCtxGetDevice).map_or_else(|_| set_device(CHOSEN.get()), |_| Ok(()))
}

/// This thread's device, whether or not it has a context yet.
pub fn device() -> i32 {
    get(cuCtxGetDevice).unwrap_or(CHOSEN.get())
}

pub fn set_device(device: i32) -> Result {
    cuCtxSetCurrent(primary(device)?)?;
    CHOSEN.set(device);
    Ok(())
}

/// A device's primary context, which is started if need be.
pub fn primary(device: i32) -> Result<u64> {
    let mut registry = registry();
    let was_active = get(|out| cuDevicePrimaryCtxGetState(device, (&mut 0).into(), out))?;
    let context = get(|out| cuDevicePrimaryCtxRetain(out, device))?;
    if was_active == 0 {
        registry.forget(context);
    }
    Ok(context)
}

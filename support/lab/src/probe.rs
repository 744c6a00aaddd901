//! Finding out whether the system's driver works, without cudarc.
//!
//! cudarc panics on a missing library or function, and keeps the first library that it loads.
//! It asks for `libcuda.so` first, so that name must stay free for the emulator until the
//! driver has proved itself under its other name, `libcuda.so.1`.

use std::error::Error;
use std::ffi::{c_char, c_int, c_uint, c_void, CStr};
use std::path::Path;

use anyhow::{anyhow, bail, ensure, Context, Result};
use libloading::Library;

const DRIVER: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};
const CUDARC_TRIES_FIRST: &str = "libcuda.so";
const WSL_DRIVERS: &str = "/usr/lib/wsl/lib";

/// The book's PTX comes from CUDA 12.0, for compute capability 7.0.
const OLDEST_DRIVER: c_int = 12_000;
const OLDEST_GPU: (c_int, c_int) = (7, 0);

/// Holds the first device's primary context, so that cudarc need not make it a second time.
pub struct Retained {
    device: c_int,
    release: unsafe extern "C" fn(c_int) -> c_int,
}

impl Drop for Retained {
    fn drop(&mut self) {
        // SAFETY: this undoes one successful retain, and its library is never unloaded.
        unsafe { (self.release)(self.device) };
    }
}

/// Succeeds if cudarc can be used as things stand. Otherwise the error says why not, in one line.
pub fn system_driver() -> Result<Retained> {
    ensure!(
        !cfg!(target_os = "macos"),
        "NVIDIA makes no driver for macOS"
    );
    let retained = load(DRIVER).and_then(examine).map_err(with_wsl_hint)?;
    if let Ok(library) = load(CUDARC_TRIES_FIRST) {
        examine(library).map_err(|why| {
            anyhow!(
                "a broken {CUDARC_TRIES_FIRST} hides the working driver; \
                 take its folder off LD_LIBRARY_PATH ({why:#})"
            )
        })?;
    }
    Ok(retained)
}

fn load(name: &str) -> Result<Library> {
    // SAFETY: a library of this name is a CUDA driver, whose initialisers we must trust anyway.
    unsafe { Library::new(name) }.map_err(|error| {
        let cause = error
            .source()
            .map_or(error.to_string(), ToString::to_string);
        anyhow!("no NVIDIA driver was found ({cause})")
    })
}

fn with_wsl_hint(why: anyhow::Error) -> anyhow::Error {
    if std::env::var_os("WSL_DISTRO_NAME").is_none() && !Path::new(WSL_DRIVERS).exists() {
        return why;
    }
    anyhow!("{why:#}; under WSL the driver is in {WSL_DRIVERS}, which should be on LD_LIBRARY_PATH")
}

/// Calls a driver function that returns a status, and turns a failure into an error.
macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $type:ty),*)) => {{
        let function: unsafe extern "C" fn($($type),*) -> c_int =
            symbol($library, stringify!($name))?;
        status($library, function($($value),*))
    }};
}

/// Goes as far as making a context. A library that fails early is unloaded, which frees its names.
fn examine(library: Library) -> Result<Retained> {
    let (mut version, mut devices) = (0, 0);
    // SAFETY: the signatures are those of cuda.h, and each pointer is to a live local.
    unsafe {
        call!(&library, cuDriverGetVersion(&mut version => *mut c_int))?;
        ensure!(
            version >= OLDEST_DRIVER,
            too_old(version, "PTX 8.0, from CUDA 12.0")
        );
        call!(&library, cuInit(0 => c_uint))?;
        call!(&library, cuDeviceGetCount(&mut devices => *mut c_int))?;
    }
    ensure!(devices > 0, NO_DEVICE);

    // A driver that has found a device has threads running: it must stay loaded.
    let library: &Library = Box::leak(Box::new(library));
    let (mut device, mut major, mut minor) = (0, 0, 0);
    let mut context = std::ptr::null_mut();
    // SAFETY: as above; the three functions that are only looked up are not called.
    unsafe {
        for name in ["cuGetErrorString", "cuModuleLoadData", "cuLaunchKernel"] {
            symbol::<*const c_void>(library, name)?;
        }
        call!(library, cuDeviceGet(&mut device => *mut c_int, 0 => c_int))?;
        // Attributes 75 and 76 are the two halves of the compute capability.
        for (value, which) in [(&mut major, 75), (&mut minor, 76)] {
            call!(library, cuDeviceGetAttribute(value => *mut c_int, which => c_int, device => c_int))?;
        }
        ensure!(
            (major, minor) >= OLDEST_GPU,
            "the GPU has compute capability {major}.{minor}, and the kernels need {}.{} or later",
            OLDEST_GPU.0,
            OLDEST_GPU.1,
        );
        let release = symbol(library, "cuDevicePrimaryCtxRelease_v2")?;
        call!(library, cuDevicePrimaryCtxRetain(&mut context => *mut *mut c_void, device => c_int))?;
        Ok(Retained { device, release })
    }
}

/// What to tell someone whose driver, of `version` as the API counts, cannot read `ptx`.
pub fn too_old(version: c_int, ptx: &str) -> String {
    format!(
        "the driver supports CUDA {}.{}, and the kernels are {ptx}: update the NVIDIA driver",
        version / 1000,
        version % 1000 / 10,
    )
}

const NO_DEVICE: &str = "the NVIDIA driver found no device";

/// # Safety
/// `T` must be the symbol's true type, and must not be used once the library is unloaded.
unsafe fn symbol<T: Copy>(library: &Library, name: &str) -> Result<T> {
    let found = library.get::<T>(name).ok().map(|symbol| *symbol);
    found.with_context(|| format!("libcuda is a stub and not a driver: it has no {name}"))
}

fn status(library: &Library, code: c_int) -> Result<()> {
    match (code, std::env::var_os("CUDA_VISIBLE_DEVICES")) {
        (0, _) => Ok(()),
        (34, _) => bail!("libcuda is the toolkit's stub for linking, and not a driver"),
        (100, Some(visible)) => bail!("{NO_DEVICE} (CUDA_VISIBLE_DEVICES is {visible:?})"),
        (100, None) => bail!(NO_DEVICE),
        _ => {
            let words = error_string(library, code).unwrap_or_else(|| "unknown error".into());
            bail!("the NVIDIA driver does not start: {words} (error {code})")
        }
    }
}

fn error_string(library: &Library, code: c_int) -> Option<String> {
    type GetErrorString = unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int;
    let mut text = std::ptr::null();
    // SAFETY: the signature is that of cuda.h, and on success `text` points at a C string.
    unsafe {
        let found = symbol::<GetErrorString>(library, "cuGetErrorString").ok()?(code, &mut text);
        (found == 0 && !text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into())
    }
}

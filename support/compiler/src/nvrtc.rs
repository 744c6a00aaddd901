//! Loads NVRTC from NVIDIA's wheel, and calls it.

use std::ffi::{c_char, c_int, c_void, CString};
use std::path::{Path, PathBuf};
use std::ptr;

use libloading::Library;

use crate::error::Result;
use crate::record;

pub(crate) const WHEEL: &str = "nvidia-cuda-nvrtc-cu12";

/// The oldest release of CUDA 12 with a wheel for this processor: old PTX suits the most drivers.
pub const VERSION: &str = if cfg!(target_arch = "aarch64") {
    "12.4.127"
} else {
    "12.0.140"
};

/// Where the wheel is unpacked.
pub fn wheel_folder(tools: &Path) -> PathBuf {
    tools.join(format!("nvrtc-{VERSION}"))
}

/// Where the wheel keeps its libraries.
pub fn library_folder(tools: &Path) -> PathBuf {
    let package = wheel_folder(tools).join("nvidia").join("cuda_nvrtc");
    package.join(if cfg!(windows) { "bin" } else { "lib" })
}

/// What a successful compilation gives.
pub struct Compiled {
    /// The module, as text.
    pub ptx: String,
    /// The compiler's messages, if it had any.
    pub warnings: String,
}

/// NVIDIA's run-time compiler. It needs no GPU.
pub struct Nvrtc {
    library: Library,
    /// NVRTC opens this by name alone, which works once it is already loaded.
    _builtins: Library,
}

type Program = *mut c_void;
type Strings = *const *const c_char;
type Create = unsafe extern "C" fn(
    *mut Program,
    *const c_char,
    *const c_char,
    c_int,
    Strings,
    Strings,
) -> c_int;
type Compile = unsafe extern "C" fn(Program, c_int, Strings) -> c_int;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type GetText = unsafe extern "C" fn(Program, *mut u8) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Program) -> c_int;

impl Nvrtc {
    /// Loads the one that was fetched into `tools`. No other would give the same PTX.
    pub fn load(tools: &Path) -> Result<Self> {
        let folder = wheel_folder(tools);
        if !folder.exists() {
            return Err(
                "NVRTC, the kernel compiler, is not here.\nFetch it: cargo xtask setup".into(),
            );
        }
        let damaged = |fault: &dyn std::fmt::Display| {
            format!("NVRTC does not load: {fault}\nFetch it again: cargo xtask setup")
        };
        // Loading a library that was cut short kills the process, so sizes are checked first.
        let files = record::whole_files(&folder, &record::of_wheel(WHEEL, VERSION))
            .map_err(|fault| damaged(&fault))?;
        let open = |starts: [&str; 2]| -> Result<Library> {
            let file = (files.iter())
                .find(|file| starts.iter().any(|start| file.path.contains(start)))
                .ok_or_else(|| damaged(&"its wheel lacks a library"))?;
            let path: PathBuf = folder.join(&file.path).components().collect();
            // SAFETY: this is NVIDIA's library, whose initialisers ask nothing of the caller.
            unsafe { Library::new(path) }.map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                damaged(&cause).into()
            })
        };
        Ok(Self {
            _builtins: open(["/libnvrtc-builtins.so", "/nvrtc-builtins64_"])?,
            library: open(["/libnvrtc.so", "/nvrtc64_"])?,
        })
    }

    /// Compiles `text`. The error holds the compiler's own messages, which call the file `name`.
    pub fn compile(&self, name: &str, text: &str, options: &[&str]) -> Result<Compiled> {
        let c_string =
            |text: &str| CString::new(text).map_err(|_| format!("{name} has a NUL byte"));
        let (c_name, c_text) = (c_string(name)?, c_string(text)?);
        let options: Vec<CString> = (options.iter().map(|option| c_string(option)))
            .collect::<std::result::Result<_, _>>()?;
        let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

        // SAFETY: the signatures are those of nvrtc.h, every string outlives the calls, and the
        // program is used only between its creation and its destruction.
        let (status, log, ptx) = unsafe {
            let create = self.library.get::<Create>("nvrtcCreateProgram")?;
            let compile = self.library.get::<Compile>("nvrtcCompileProgram")?;
            let destroy = self.library.get::<Destroy>("nvrtcDestroyProgram")?;
            let (mut program, none) = (ptr::null_mut(), ptr::null());
            let status = create(
                &mut program,
                c_text.as_ptr(),
                c_name.as_ptr(),
                0,
                none,
                none,
            );
            if status != 0 {
                return Err(format!("NVRTC cannot start on {name} (error {status})").into());
            }
            let status = compile(program, pointers.len() as c_int, pointers.as_ptr());
            let (log, ptx) = (self.text(program, "ProgramLog"), self.text(program, "PTX"));
            destroy(&mut program);
            (status, log?.trim().to_owned(), ptx)
        };
        if status != 0 {
            return Err(format!("{name} does not compile:\n{log}").into());
        }
        Ok(Compiled {
            ptx: ptx?,
            warnings: log,
        })
    }

    /// Reads one of a program's outputs through `nvrtcGet{what}Size` and `nvrtcGet{what}`.
    ///
    /// # Safety
    ///
    /// `program` must be live, and `what` must name an output that is text.
    unsafe fn text(&self, program: Program, what: &str) -> Result<String> {
        let get_size = (self.library).get::<GetSize>(format!("nvrtcGet{what}Size"))?;
        let get_text = (self.library).get::<GetText>(format!("nvrtcGet{what}"))?;
        let mut size = 0;
        let status = get_size(program, &mut size);
        let mut bytes = vec![0; size.max(1)];
        if status != 0 || get_text(program, bytes.as_mut_ptr()) != 0 {
            return Err(format!("NVRTC gave no {what}").into());
        }
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.trim_end_matches('\0').to_owned())
    }
}

//! Downloads tools, and downloads them again when they are damaged.
//!
//! A tool is one folder inside `tools`. [`provide`] fills a hidden folder beside it, and renames
//! that when it is whole, so no program ever sees half a tool. NVIDIA's compilers are [`Wheels`].
//!
//! Nothing here reads standard input or writes to standard output: those may be a reader's.

pub mod receipt;
mod staging;
mod wheels;

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{self, Path, PathBuf};

use crate::error::Result;
use crate::nvrtc::{self, Nvrtc};

pub use receipt::Check;
pub use staging::{provide, Staging};
pub use wheels::Wheels;

/// The compiler of the book's kernels.
pub const NVRTC: Wheels = Wheels {
    name: "nvrtc",
    pins: &[(nvrtc::WHEEL, nvrtc::VERSION)],
    programs: &[],
};

/// The compiler of whole programs, with its headers.
pub const NVCC: Wheels = Wheels {
    name: "nvcc",
    pins: &[
        ("nvidia-cuda-nvcc", "13.0.88"),
        ("nvidia-nvvm", "13.0.88"),
        ("nvidia-cuda-crt", "13.0.88"),
        ("nvidia-cuda-runtime", "13.0.96"),
        ("nvidia-cuda-cccl", "13.0.85"),
    ],
    programs: &["nvidia/cu13/bin", "nvidia/cu13/nvvm/bin"],
};

/// CUDA's headers, of NVRTC's release. That release of the C++ library's wheel lacks most of them.
const HEADERS: Wheels = Wheels {
    name: "headers",
    pins: &[
        (
            "nvidia-cuda-runtime-cu12",
            by_processor("12.0.146", "12.4.127"),
        ),
        (
            "nvidia-cuda-nvcc-cu12",
            by_processor("12.0.140", "12.4.131"),
        ),
        ("nvidia-cuda-cccl-cu12", "12.4.127.post1"),
    ],
    programs: &[],
};

const fn by_processor(x86: &'static str, arm: &'static str) -> &'static str {
    if cfg!(target_arch = "aarch64") {
        arm
    } else {
        x86
    }
}

/// Loads NVRTC from `tools`. If it is missing or damaged, it is downloaded first.
pub fn nvrtc(tools: &Path) -> Result<Nvrtc> {
    NVRTC.provide(tools, Check::Sizes)?;
    Nvrtc::load(tools).or_else(|_| {
        NVRTC.provide(tools, Check::Contents)?;
        Nvrtc::load(tools)
    })
}

/// The path of nvcc in `tools`. If it is missing or damaged, it is downloaded first.
pub fn nvcc(tools: &Path) -> Result<PathBuf> {
    let toolkit = NVCC.provide(tools, Check::Sizes)?.join("nvidia/cu13");
    Ok(toolkit.join("bin").join(format!("nvcc{EXE_SUFFIX}")))
}

/// The folders in `tools` that hold CUDA's headers for NVRTC. They are downloaded if need be.
pub fn headers(tools: &Path) -> Result<[PathBuf; 3]> {
    let packages = HEADERS.provide(tools, Check::Sizes)?.join("nvidia");
    Ok(["cuda_runtime", "cuda_nvcc", "cuda_cccl"].map(|name| packages.join(name).join("include")))
}

/// The user's folder for tools, outside any checkout. It need not exist yet.
///
/// It is `DEVICEEMU_CACHE`, or else `deviceemu` in the system's folder for caches.
pub fn cache() -> Result<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|v| !v.is_empty())
            .map(PathBuf::from)
    };
    if let Some(named) = variable("DEVICEEMU_CACHE") {
        return path::absolute(named).map_err(|error| format!("DEVICEEMU_CACHE: {error}").into());
    }
    let home = |folder| env::home_dir().map(|home| home.join(folder));
    let caches = if cfg!(windows) {
        variable("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        home("Library/Caches")
    } else {
        let named = variable("XDG_CACHE_HOME").filter(|folder| folder.is_absolute());
        named.or_else(|| home(".cache"))
    };
    let caches = caches.ok_or("there is no home folder to keep tools in: set DEVICEEMU_CACHE")?;
    Ok(caches.join("deviceemu"))
}

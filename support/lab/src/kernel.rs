//! Loading PTX and finding kernels in it, with errors that say what to do.

use std::sync::Arc;

use anyhow::{anyhow, ensure, Result};
use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, DriverError};
use cudarc::nvrtc::Ptx;

use crate::probe;

/// Loads `ptx` and finds the kernel `name` in it: cudarc's `load_module` and `load_function`.
pub fn kernel(ctx: &Arc<CudaContext>, ptx: &str, name: &str) -> Result<CudaFunction> {
    Module::load(ctx, ptx)?.kernel(name)
}

/// Loaded PTX, for a program that wants several kernels, or a kernel and its globals, from one module.
#[derive(Clone, Debug)]
pub struct Module {
    /// cudarc's module, for `get_global`.
    pub cuda: Arc<CudaModule>,
    kernels: Vec<String>,
}

impl Module {
    /// Has the driver compile `ptx` for the context's device.
    pub fn load(ctx: &Arc<CudaContext>, ptx: &str) -> Result<Self> {
        ensure!(
            !ptx.contains('\0'),
            "cannot load the kernels: the PTX holds a NUL byte"
        );
        let cuda = ctx.load_module(Ptx::from_src(ptx)).map_err(|error| {
            let cause = match error.0 {
                CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => newer_than_driver(ptx),
                _ => error.into(),
            };
            cause.context("cannot load the kernels")
        })?;
        Ok(Self {
            cuda,
            kernels: kernel_names(ptx),
        })
    }

    /// Finds a kernel. If there is none of that name, the error lists those that there are.
    pub fn kernel(&self, name: &str) -> Result<CudaFunction> {
        ensure!(!name.contains('\0'), self.not_found(name));
        self.cuda.load_function(name).map_err(|error| match error {
            DriverError(CUresult::CUDA_ERROR_NOT_FOUND) => anyhow!(self.not_found(name)),
            _ => anyhow!(error).context(format!("cannot load the kernel `{name}`")),
        })
    }

    fn not_found(&self, name: &str) -> String {
        let known = match self.kernels.as_slice() {
            [] => "no kernels".into(),
            kernels => kernels.join(", "),
        };
        let mut message = format!("there is no kernel named `{name}`; the module has {known}");
        // C++ writes a name as its length and then its letters: `add` becomes `_Z3addPf`.
        let encoded = format!("{}{name}", name.len());
        let mangled = |kernel: &&String| kernel.starts_with("_Z") && kernel.contains(&encoded);
        if let Some(kernel) = self.kernels.iter().find(mangled) {
            message += &format!(". C++ renamed it `{kernel}`: declare it `extern \"C\"`");
        }
        message
    }
}

/// The word after each `keyword`, outside comments.
fn words_after<'a>(ptx: &'a str, keyword: &str) -> Vec<&'a str> {
    let code = ptx.lines().filter_map(|line| line.split("//").next());
    let words = code.flat_map(|line| line.split([' ', '\t', '(', '{']));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let pairs = words.windows(2).filter(|pair| pair[0] == keyword);
    pairs.map(|pair| pair[1]).collect()
}

fn kernel_names(ptx: &str) -> Vec<String> {
    words_after(ptx, ".entry")
        .into_iter()
        .map(Into::into)
        .collect()
}

fn newer_than_driver(ptx: &str) -> anyhow::Error {
    let mut needs = format!("PTX {}", words_after(ptx, ".version").concat());
    let release = ptx.split_once("Cuda compilation tools, release ");
    if let Some((release, _)) = release.and_then(|(_, rest)| rest.split_once(',')) {
        needs += &format!(", from CUDA {release}");
    }
    let mut version = 0;
    // SAFETY: the pointer is to a live local.
    unsafe { sys::cuDriverGetVersion(&mut version) };
    anyhow!(
        "{}, or compile them with an older NVRTC",
        probe::too_old(version, &needs)
    )
}

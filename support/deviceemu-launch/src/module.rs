//! Loading kernels together with their parameters.

use std::sync::Arc;

use anyhow::{bail, Result};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule};

use crate::layout::Struct;
use crate::signature::{self, Signature};

/// One `.cu` file, compiled. The build script makes a constant of this type for each.
#[derive(Clone, Copy, Debug)]
pub struct Kernels {
    text: &'static str,
    structs: &'static [Struct],
}

impl Kernels {
    #[doc(hidden)]
    pub const fn new(text: &'static str, structs: &'static [Struct]) -> Self {
        Self { text, structs }
    }
}

/// Loads `kernels` and finds the one called `name`: cudarc's `load_module` and `load_function`.
pub fn kernel(ctx: &Arc<CudaContext>, kernels: Kernels, name: &str) -> Result<Kernel> {
    Module::load(ctx, kernels)?.kernel(name)
}

/// A loaded file, for a program that wants several kernels, or a kernel and its globals, from it.
#[derive(Clone, Debug)]
pub struct Module {
    /// cudarc's module, for `get_global`.
    pub cuda: Arc<CudaModule>,
    loaded: book_lab::Module,
    signatures: Vec<Arc<Signature>>,
    structs: &'static [Struct],
}

impl Module {
    /// Has the driver compile the kernels for the context's device.
    pub fn load(ctx: &Arc<CudaContext>, kernels: Kernels) -> Result<Self> {
        let (signatures, ptx) = signature::split(kernels.text)?;
        let loaded = book_lab::Module::load(ctx, ptx)?;
        Ok(Self {
            cuda: loaded.cuda.clone(),
            loaded,
            signatures: signatures.into_iter().map(Arc::new).collect(),
            structs: kernels.structs,
        })
    }

    /// Finds a kernel by its name in the source, such as `add` or `add<float>`, or in the PTX.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let plain = |name: &str| name.replace(' ', "");
        let all = || self.signatures.iter();
        let found: Vec<_> = match all().find(|one| one.symbol == name) {
            Some(exact) => vec![exact],
            None => all().filter(|one| plain(one.name) == plain(name)).collect(),
        };
        match found[..] {
            [signature] => Ok(Kernel {
                function: self.loaded.kernel(signature.symbol)?,
                signature: signature.clone(),
                structs: self.structs,
            }),
            [] if self.loaded.kernel(name).is_ok() => {
                bail!("the compiler did not describe `{name}`, so its launches cannot be checked")
            }
            [] => {
                let known: Vec<_> = all().map(|one| one.name).collect();
                bail!(
                    "there is no kernel named `{name}`; the file has [{}]",
                    known.join(", ")
                )
            }
            _ => {
                let each = found
                    .iter()
                    .map(|one| format!("\n  {} is {one}", one.symbol));
                let each: String = each.collect();
                bail!("several kernels are named `{name}`, so ask for one by its symbol:{each}")
            }
        }
    }
}

/// A kernel that knows its parameters. It stands where a chapter has a `CudaFunction`.
#[derive(Clone, Debug)]
pub struct Kernel {
    function: CudaFunction,
    pub(crate) signature: Arc<Signature>,
    pub(crate) structs: &'static [Struct],
}

impl Kernel {
    /// cudarc's function, for its attributes and its occupancy. Nothing checks a launch of this.
    pub fn unchecked(&self) -> &CudaFunction {
        &self.function
    }
}

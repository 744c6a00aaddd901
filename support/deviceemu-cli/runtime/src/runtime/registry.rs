//! The kernels and the variables that a program registers before `main`, by their host addresses.
//!
//! A file's PTX is loaded into a context when something in it is first used there.

use super::driver::*;
use super::error::{self, because, Code, Result};
use super::fat_binary::{release_of, Wrapper};
use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// The release of CUDA whose headers are assumed until a program's PTX says otherwise.
const NEWEST_RELEASE: i32 = 13;

thread_local! {
    /// While this thread loads a binary: a module of the same binary in another context.
    pub static TWIN: Cell<Option<u64>> = const { Cell::new(None) };
}

/// The device code of one source file, or of several that were linked.
struct Binary {
    /// The PTX, or why there is none.
    texts: Result<Vec<CString>>,
    /// Each `__managed__` variable's name, and the address of the host's pointer to it.
    managed: Vec<(CString, u64)>,
    /// By context: its module, or the error that loading it gave.
    modules: HashMap<u64, std::result::Result<u64, Code>>,
}

/// Where a kernel or a variable is.
#[derive(Clone)]
struct Symbol {
    binary: usize,
    name: CString,
}

#[derive(Default)]
pub struct Registry {
    binaries: Vec<Binary>,
    kernels: HashMap<u64, Symbol>,
    variables: HashMap<u64, Symbol>,
    /// The host's address for each kernel that the driver has given out.
    addresses: HashMap<u64, u64>,
    release: Option<i32>,
}

/// It has no destructor, so calls from the program's own destructors still find it.
pub fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The release of CUDA that the program was built with. A few calls differ between 12 and 13.
pub fn release() -> i32 {
    registry().release.unwrap_or(NEWEST_RELEASE)
}

impl Symbol {
    fn new(handle: u64, name: Text) -> Result<Self> {
        Ok(Self {
            binary: handle as usize - 1,
            name: CString::new(name.get()?).unwrap_or_default(),
        })
    }
}

impl Registry {
    /// Returns the handle by which the program adds its kernels and its variables.
    pub fn add_binary(&mut self, wrapper: Wrapper) -> u64 {
        let texts = wrapper.texts();
        self.release = (self.release).or_else(|| texts.iter().flatten().find_map(release_of));
        self.binaries.push(Binary {
            texts,
            managed: Vec::new(),
            modules: HashMap::new(),
        });
        self.binaries.len() as u64
    }

    pub fn add_kernel(&mut self, handle: u64, address: u64, name: Text) -> Result {
        self.kernels.insert(address, Symbol::new(handle, name)?);
        Ok(())
    }

    pub fn add_variable(&mut self, handle: u64, address: u64, name: Text) -> Result {
        self.variables.insert(address, Symbol::new(handle, name)?);
        Ok(())
    }

    pub fn add_managed(&mut self, handle: u64, pointer: u64, name: Text) -> Result {
        let Symbol { binary, name } = Symbol::new(handle, name)?;
        self.binaries[binary].managed.push((name, pointer));
        Ok(())
    }

    /// Loads a binary, which gives its `__managed__` variables their addresses.
    pub fn load(&mut self, handle: u64) -> Result {
        self.module(handle as usize - 1).map(drop)
    }

    /// The context's modules went with it.
    pub fn forget(&mut self, context: u64) {
        for binary in &mut self.binaries {
            binary.modules.remove(&context);
        }
    }

    pub fn is_variable(&self, address: u64) -> bool {
        self.variables.contains_key(&address)
    }

    pub fn kernel_name(&self, address: u64) -> Option<&CStr> {
        Some(&self.kernels.get(&address)?.name)
    }

    /// The driver's handle, in the current context, for the kernel at this host address.
    pub fn kernel(&mut self, address: u64) -> Result<u64> {
        error::require(address != 0, error::INVALID_FUNCTION)?;
        let unknown = || because(error::INVALID_HANDLE, "that is not a `__global__` function");
        let Symbol { binary, name } = self.kernels.get(&address).ok_or_else(unknown)?.clone();
        let module = self.module(binary)?;
        let kernel = get(|out| cuModuleGetFunction(out, module, (&*name).into()))?;
        self.addresses.insert(kernel, address);
        Ok(kernel)
    }

    /// The reverse of [`Self::kernel`].
    pub fn address_of(&self, kernel: u64) -> Option<u64> {
        self.addresses.get(&kernel).copied()
    }

    /// The device's address for a variable, in the current context, and its size.
    pub fn variable(&mut self, address: u64) -> Result<(u64, usize)> {
        let unknown = || {
            let reason = "that is not a `__device__` or `__constant__` variable: \
                          pass the variable itself, with no `&` and no quotes";
            because(error::INVALID_SYMBOL, reason)
        };
        let Symbol { binary, name } = self.variables.get(&address).ok_or_else(unknown)?.clone();
        global(self.module(binary)?, &name)
    }

    fn module(&mut self, index: usize) -> Result<u64> {
        let (context, binary) = (get(cuCtxGetCurrent)?, &mut self.binaries[index]);
        if let Some(&known) = binary.modules.get(&context) {
            return Ok(known?);
        }
        // The program's kernels cannot run, whether or not it notices.
        let loaded = binary.load().inspect_err(|_| fail());
        let outcome = loaded.as_ref().copied().map_err(|error| error.code);
        binary.modules.insert(context, outcome);
        let module = loaded?;
        for (name, pointer) in &binary.managed {
            let (address, _) = global(module, name)?;
            // SAFETY: the program registered this as the place for it.
            unsafe { (*pointer as *mut u64).write(address) };
            // The host names such a variable by that address.
            let (binary, name) = (index, name.clone());
            self.variables.insert(address, Symbol { binary, name });
        }
        Ok(module)
    }
}

impl Binary {
    /// Every context shares its `__managed__` variables, so a second load keeps their memory and
    /// their values.
    fn load(&self) -> Result<u64> {
        let earlier = self.modules.values().find_map(|module| module.ok());
        let mut values = Vec::new();
        for (module, (name, _)) in earlier.into_iter().cycle().zip(&self.managed) {
            let (address, bytes) = global(module, name)?;
            values.push((In::<u8>::at(address), In::<u8>::at(address).list(bytes)?));
        }
        TWIN.set(earlier);
        let loaded = self.load_texts();
        TWIN.set(None);
        for (place, value) in values {
            place.as_out().put_all(&value)?;
        }
        loaded
    }

    fn load_texts(&self) -> Result<u64> {
        let texts = self.texts.as_ref().map_err(Clone::clone)?;
        match &texts[..] {
            [text] => get(|out| cuModuleLoadData(out, (&**text).into())),
            _ => link(texts),
        }
    }
}

fn link(texts: &[CString]) -> Result<u64> {
    const PTX: u32 = 1;
    let linker = get(|out| cuLinkCreate_v2(0, In::null(), In::null(), out))?;
    let add = |text: &CString| {
        let (start, name) = (In::at(text.as_ptr() as u64), c"a file of the program");
        cuLinkAddData_v2(linker, PTX, start, text.count_bytes(), name.into(), 0, 0, 0)
    };
    let module = texts.iter().try_for_each(add).and_then(|()| {
        let image = get(|out| cuLinkComplete(linker, out, Out::null()))?;
        // SAFETY: the linker keeps its text, which ends in a zero, until it is destroyed.
        let image = unsafe { CStr::from_ptr(image.cast()) };
        get(|out| cuModuleLoadData(out, image.into()))
    });
    cuLinkDestroy(linker).and(module)
}

fn global(module: u64, name: &CStr) -> Result<(u64, usize)> {
    let mut bytes = 0;
    let address = get(|out| cuModuleGetGlobal_v2(out, (&mut bytes).into(), module, name.into()))?;
    Ok((address, bytes))
}

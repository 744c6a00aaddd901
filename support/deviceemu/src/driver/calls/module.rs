//! Loading PTX, and finding kernels and variables in it.

use crate::driver::objects::{Kernel, Module};
use crate::driver::state::{Driver, Session};
use crate::ffi::{Out, Result, Status, Text};
use crate::frontend;
use crate::sources::Sources;
use deviceemu_core::memory::{Origin, Owner};
use deviceemu_core::Allocation;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

impl Session {
    pub fn load_module(&mut self, out: Out<u64>, text: Text) -> Result {
        self.load(out, self.context()?, &text.get()?, None)
    }

    pub fn load_module_file(&mut self, out: Out<u64>, path: Text) -> Result {
        let (owner, path) = (self.context()?, path.get()?);
        let bytes = std::fs::read(&path)
            .map_err(|error| Status::FileNotFound.because(format!("{path}: {error}")))?;
        self.load(
            out,
            owner,
            String::from_utf8_lossy(&bytes).trim_end_matches('\0'),
            Some(path.as_ref()),
        )
    }

    /// With `DEVICEEMU_SUBSTITUTES`, PTX that came from `NAME.cu` gives way to that folder's `NAME.ptx`.
    fn substitute(&self, ptx: &str) -> Result<Option<String>> {
        let named = |folder: &Path| {
            let (_, name) = ptx.split_once(".cu\"")?.0.rsplit_once(['"', '/', '\\'])?;
            Some(folder.join(format!("{name}.ptx")))
        };
        let Some(path) = self.settings.substitutes.as_deref().and_then(named) else {
            return Ok(None);
        };
        std::fs::read_to_string(&path).map(Some).map_err(|error| {
            let path = path.display();
            Status::FileNotFound.because(format!("DEVICEEMU_SUBSTITUTES: {path}: {error}"))
        })
    }

    fn load(&mut self, out: Out<u64>, owner: Owner, ptx: &str, file: Option<&Path>) -> Result {
        out.require()?;
        let substitute = self.substitute(ptx)?;
        let ptx = substitute.as_deref().unwrap_or(ptx);
        let sources = Sources::new(self.settings.sources.as_deref(), file);
        let mut variables = Vec::new();
        let loaded = deviceemu_core::Module::load_with(
            ptx,
            &|path| sources.read(path),
            &mut |bytes, origin| {
                if let Some(shared) = self.twins_variable(&origin) {
                    return Ok(shared);
                }
                self.new_allocation(owner, bytes, origin)
                    .inspect(|variable| variables.push(variable.base))
            },
        );
        let capability = self.settings.capability;
        let loaded =
            loaded.and_then(|code| match code.target() {
                target if target <= capability.number => Ok(code),
                target => Err(Status::InvalidPtx.because(format!(
        "the PTX is for sm_{target}, and DEVICEEMU_CAPABILITY makes this device only {}.{}",
        capability.major(), capability.minor()))),
            });
        let code =
            loaded.inspect_err(|_| variables.into_iter().for_each(|base| self.release(base)))?;
        let handle = self.objects.new_handle();
        self.objects.modules.insert(
            handle,
            Module {
                owner,
                code,
                kernels: HashMap::new(),
            },
        );
        out.put(handle)
    }

    pub fn unload_module(&mut self, handle: u64) -> Result {
        let owner = self.module(handle)?.owner;
        self.refuse_while_capturing()?;
        // What that work finds fails the next call that asks.
        let _ = self.synchronize_context(owner.context);
        let module = self
            .objects
            .modules
            .remove(&handle)
            .ok_or(Status::InvalidHandle)?;
        module
            .code
            .variables()
            .values()
            .for_each(|variable| self.release(variable.base));
        module
            .kernels
            .values()
            .for_each(|kernel| drop(self.objects.kernels.remove(kernel)));
        Ok(())
    }
}

impl Driver {
    /// The runtime API loads a program into each context, and has one copy of a managed variable.
    fn twins_variable(&self, origin: &Origin) -> Option<Arc<Allocation>> {
        let twin = self
            .objects
            .modules
            .get(&frontend::attached()?.twin_module()?)?;
        let mut variables = twin.code.variables().values();
        variables
            .find(|one| one.origin == *origin && origin.is_on_host())
            .cloned()
    }

    fn module(&mut self, handle: u64) -> Result<&mut Module> {
        self.healthy(
            self.objects
                .modules
                .get(&handle)
                .ok_or(Status::InvalidHandle)?
                .owner,
        )?;
        Ok(self
            .objects
            .modules
            .get_mut(&handle)
            .ok_or(Status::InvalidHandle)?)
    }

    pub fn find_kernel(&mut self, module: u64, name: Text) -> Result<u64> {
        let capability = self.settings.capability;
        let (handle, module, name) = (self.objects.new_handle(), self.module(module)?, name.get()?);
        Status::InvalidValue.unless(!name.is_empty())?;
        if let Some(&known) = module.kernels.get(&name) {
            return Ok(known);
        }
        let kernel = Kernel {
            owner: module.owner,
            code: module.code.kernel(&name)?,
            c_name: format!("{name}\0"),
            target: module.code.target(),
            capability,
            carve_out: -1,
        };
        module.kernels.insert(name, handle);
        self.objects.kernels.insert(handle, kernel);
        Ok(handle)
    }

    pub fn find_global(
        &mut self,
        address: Out<u64>,
        bytes: Out<usize>,
        module: u64,
        name: Text,
    ) -> Result {
        let (code, name) = (&self.module(module)?.code, name.get()?);
        Status::InvalidValue.unless(!name.is_empty() && !code.has_function(&name))?;
        let missing = || Status::NotFound.because(format!("the module has no variable `{name}`"));
        let variable = code.variables().get(&name).ok_or_else(missing)?;
        address.offer(variable.base);
        bytes.offer(variable.len());
        Ok(())
    }
}

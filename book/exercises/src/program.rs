//! A compiled file of kernels.

use deviceemu_core::memory::Owner;
use deviceemu_core::{Error, Kernel, Memory, Module, Options};

/// Enough for a right answer that is wasteful, and little enough to stop a loop at once.
/// `book-checker` gives the driver the same.
const BUDGET: u64 = 64 << 20;

/// A compiled file of kernels.
pub struct Program {
    /// What the compiler made of it.
    pub ptx: String,
    /// The file's name and its text, for a finding to show.
    pub source: Option<(String, String)>,
}

impl Program {
    /// Loads it, and puts its variables in `memory`. `make_room` is told the bytes of each first,
    /// and may refuse.
    pub fn load<E: From<Error>>(
        &self,
        memory: &mut Memory,
        make_room: impl Fn(&Memory, usize) -> Result<(), E>,
    ) -> Result<Module, E> {
        let source = |path: &str| {
            let (name, text) = self.source.as_ref()?;
            (name == path).then(|| text.clone())
        };
        Module::load_with(&self.ptx, &source, &mut |bytes, origin| {
            make_room(memory, bytes)?;
            let variable = memory.allocate_as(bytes, origin, Owner::default());
            Ok(variable.map_err(Error::from)?)
        })
    }

    /// An `extern __shared__` array gets all the shared memory that is left.
    pub fn dynamic_shared(&self, kernel: &Kernel) -> u32 {
        u32::from(self.ptx.contains(".extern .shared")) * kernel.dynamic_shared_limit() as u32
    }

    /// The type in PTX of each of a kernel's parameters, such as `.u64`.
    pub fn parameter_types(&self, kernel: &str) -> Vec<&str> {
        let after = self.ptx.split_once(&format!(".entry {kernel}("));
        let list = after.and_then(|(_, rest)| rest.split(')').next());
        let parameters = list.unwrap_or_default().split(',');
        (parameters.filter_map(|each| each.split_whitespace().nth(1))).collect()
    }
}

/// What every launch of a check starts from.
pub fn options<'a>() -> Options<'a> {
    let mut options = Options::default();
    options.budget = BUDGET;
    options
}

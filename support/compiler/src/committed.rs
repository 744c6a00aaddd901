//! Keeping the PTX that is committed beside a source.

use std::path::Path;

use crate::error::Result;
use crate::nvrtc::{self, Compiled, Nvrtc};
use crate::source::Source;

/// The committed PTX is this release's, and no other gives the same bytes.
const VERSION: &str = "12.0.140";

/// Whether this machine's NVRTC makes the committed bytes. If not, only hashes can be compared.
pub fn is_reproducible_here() -> bool {
    // On Windows `size_t` is another type, which shows in the names of C++ functions.
    nvrtc::VERSION == VERSION && !cfg!(windows)
}

/// What should be in the file `committed`, or `None` if that is what it holds.
pub fn replacement(source: &Source, committed: &Path, nvrtc: &Nvrtc) -> Result<Option<Compiled>> {
    let current = source.current_ptx(committed);
    if current.is_some() && !is_reproducible_here() {
        return Ok(None);
    }
    let compiled = source.compile(nvrtc)?;
    Ok((current.as_ref() != Some(&compiled.ptx)).then_some(compiled))
}

//! What `cuLaunchKernelEx` takes, laid out as `cuda.h` has it.

use super::pointer::In;
use super::status::Result;

/// The 4-byte words of a `CUlaunchAttribute`, and those before its value.
const ATTRIBUTE_WORDS: usize = 18;
const VALUE: usize = 2;

/// `CUlaunchConfig`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LaunchConfig {
    pub sides: [[u32; 3]; 2],
    pub dynamic_shared: u32,
    pub stream: u64,
    pub attributes: In<u32>,
    pub count: u32,
}

impl LaunchConfig {
    /// Which attribute the one at `index` is.
    pub fn id(&self, index: usize) -> Result<u32> {
        self.attributes.get_at(index * ATTRIBUTE_WORDS)
    }

    /// One word of its value. The caller need not have written those that it has no use for.
    pub fn value(&self, index: usize, word: usize) -> Result<u32> {
        self.attributes
            .get_at(index * ATTRIBUTE_WORDS + VALUE + word)
    }
}

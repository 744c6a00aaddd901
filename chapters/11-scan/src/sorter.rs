//! What the two sorts have in common.

use anyhow::{ensure, Result};
use cudarc::driver::CudaSlice;

/// A sort that is loaded, and ready for a certain number of keys.
pub trait Sort {
    /// Queues the work. `keys` is left as it is.
    fn sort(&mut self, keys: &CudaSlice<u32>, sorted: &mut CudaSlice<u32>) -> Result<()>;
}

/// Refuses more keys than a word of the tuned sort's status can count: it has 30 bits for that.
pub fn check_size(n: usize) -> Result<()> {
    ensure!(
        n <= 1 << 30,
        "the size is too large: a sort takes up to 1G keys"
    );
    Ok(())
}

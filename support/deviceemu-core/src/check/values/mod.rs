//! Bad values: those that nothing wrote, quotients by zero, and NaNs.
//!
//! Making or moving one is no mistake. It is followed from its *origin*, through registers and
//! memory, and is reported where it is used.

mod exchange;
mod loads;
mod matrices;
mod nans;
mod register;
mod registers;
mod report;
mod results;
mod returns;
mod stores;
mod taint;
mod written;

pub use exchange::exchanged;
pub use matrices::{BadElements, Unready};
pub use registers::Taints;
pub use results::{awaited, downloaded, left_in};
pub use taint::{Taint, Warp};

pub(super) use results::Leftover;
pub(super) use returns::Return;

use crate::decode::Site;
use crate::memory::Written;
use std::collections::HashMap;
use std::sync::Arc;
use taint::Origin;

/// What one worker remembers of bad values.
#[derive(Default)]
pub struct ValueChecks {
    /// Those that the operation which has just run brought in.
    pub incoming: Vec<Incoming>,
    /// For each origin that has been reported, the use that it was reported with.
    first_uses: HashMap<Site, Site>,
    /// The example of those left in global memory, by their origin, their store and its allocation.
    left: HashMap<(Site, Site, usize), Arc<Origin>>,
}

/// A bad value on its way to one lane of a register: the one for this `element` of the result.
pub struct Incoming {
    pub element: usize,
    pub lane: usize,
    pub taint: Taint,
}

/// Which bytes of a call's own memory are written, for each of its parts.
pub type FrameChecks = Vec<Written>;

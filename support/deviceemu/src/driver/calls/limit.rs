//! A context's limits. Those of the stack, the heap, `printf`'s buffer and pending launches matter
//! to a launch, and the others are only remembered.

use crate::driver::objects::Limit;
use crate::driver::state::{Driver, Session};
use crate::ffi::{Result, Status};
use deviceemu_core::limits::{DEFAULT_HEAP_BYTES, DEFAULT_PENDING_LAUNCHES, SHARED_BYTES};

const SETTABLE: [Limit; 7] = [
    Limit::Stack,
    Limit::Printf,
    Limit::Heap,
    Limit::SyncDepth,
    Limit::PendingLaunches,
    Limit::FetchGranularity,
    Limit::PersistingCache,
];
pub const DEFAULT_LIMITS: [u64; 7] = [
    1024,
    8650752,
    DEFAULT_HEAP_BYTES,
    2,
    DEFAULT_PENDING_LAUNCHES,
    64,
    0,
];

// The rest of `CUlimit`.
const SHARED_SIZE: u32 = 7;
const GRAPHICS_ENABLED: u32 = 8;
const GRAPHICS_FALLBACK: u32 = 9;

/// What a request becomes, if it is allowed.
fn granted(limit: Limit, value: u64) -> Option<u64> {
    match limit {
        Limit::Stack => (value < 512 << 10).then(|| value.next_multiple_of(16)),
        Limit::Printf => value.max(512 << 10).checked_next_multiple_of(256),
        Limit::Heap => value.max(4 << 20).checked_next_multiple_of(64 << 10),
        Limit::PendingLaunches => Some(value.max(32)),
        Limit::FetchGranularity => (value <= 128).then_some(value),
        Limit::SyncDepth | Limit::PersistingCache => Some(value),
    }
}

impl Driver {
    /// Raises a context's stack for good to what a kernel's own arrays need, and returns its size.
    pub fn grow_stack(&mut self, context: u64, needed: u64) -> Result<u64> {
        let context = self.objects.contexts.get_mut(&context);
        let stack = &mut context.ok_or(Status::ContextIsDestroyed)?.limits[Limit::Stack as usize];
        *stack = needed.max(*stack);
        Ok(*stack)
    }

    pub fn limit(&mut self, number: u32) -> Result<u64> {
        let context = self.context_mut()?;
        match (SETTABLE.get(number as usize), number) {
            (Some(&limit), _) => Ok(context.limit(limit)),
            (_, SHARED_SIZE) => Ok(SHARED_BYTES),
            (_, GRAPHICS_ENABLED) => Ok(0),
            (_, GRAPHICS_FALLBACK) => Err(Status::UnsupportedLimit.into()),
            _ => Err(Status::InvalidValue.into()),
        }
    }
}

impl Session {
    pub fn set_limit(&mut self, number: u32, value: u64) -> Result {
        self.limit(number)?;
        let limit = *SETTABLE.get(number as usize).ok_or(Status::NotPermitted)?;
        let value = granted(limit, value).ok_or(Status::InvalidValue)?;
        self.refuse_while_capturing()?;
        // Work that is queued has the limits that it was queued with.
        let context = self.context()?.context;
        match limit {
            Limit::Stack => self.synchronize_context(context)?,
            _ => self.finish_context(context),
        }
        if limit == Limit::Heap && self.memory.has_heap(context) {
            let reason =
                "the size of the heap must be set before any kernel calls `malloc` or `new`";
            return Err(Status::InvalidValue.because(reason));
        }
        let context = self.context_mut()?;
        if limit == Limit::Printf && context.has_printed {
            let reason = "the size of `printf`'s buffer must be set before any kernel prints";
            return Err(Status::InvalidValue.because(reason));
        }
        context.limits[limit as usize] = value;
        Ok(())
    }
}

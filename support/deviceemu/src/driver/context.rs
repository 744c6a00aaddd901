//! Contexts, each thread's stack of current ones, and the faults that stay with them.

use super::pointer::Out;
use super::state::{Driver, Session};
use super::status::{Result, Status};
use crate::memory::Owner;
use crate::streams::Stream;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::thread::ThreadId;

pub struct Context {
    pub device: usize,
    pub flags: u32,
    pub cache_preference: u32,
    /// By `CUlimit`. They are remembered, and limit nothing.
    limits: [u64; 7],
    /// A finding that a GPU would have let pass. It ends with the context.
    pub fault: Option<Status>,
    /// The devices whose memory its kernels may use.
    pub peers: HashSet<usize>,
    pub legacy_stream: u64,
    pub per_thread_streams: HashMap<ThreadId, u64>,
}

thread_local! {
    static STACK: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// A thread that is ending may still drop a buffer, and finds its stack empty.
fn with_stack<T>(change: impl FnOnce(&mut Vec<u64>) -> Option<T>) -> Option<T> {
    STACK.try_with(|stack| change(&mut stack.borrow_mut())).ok().flatten()
}

pub fn current() -> Option<u64> {
    with_stack(|stack| stack.last().copied())
}

fn push(context: u64) {
    with_stack(|stack| {
        stack.push(context);
        Some(())
    });
}

pub fn pop(out: Out<u64>) -> Result {
    out.offer(with_stack(Vec::pop).ok_or(Status::InvalidContext)?);
    Ok(())
}

pub fn checked_flags(flags: u32) -> Result<u32> {
    Status::InvalidValue.unless(flags <= 0xFF && (flags & 7).count_ones() <= 1).map(|()| flags)
}

impl Driver {
    /// The current context, even if it has faulted.
    pub fn current_owner(&self) -> Result<Owner> {
        let context = current().ok_or(Status::InvalidContext)?;
        Ok(Owner { context, device: self.objects.contexts.get(&context).ok_or(Status::ContextIsDestroyed)?.device })
    }

    /// The current context, fit for use.
    pub fn context(&self) -> Result<Owner> {
        self.healthy(self.current_owner()?)
    }

    pub fn healthy(&self, owner: Owner) -> Result<Owner> {
        let context = self.objects.contexts.get(&owner.context).ok_or(Status::ContextIsDestroyed)?;
        self.devices[owner.device].fault.or(context.fault).map_or(Ok(owner), |fault| Err(fault.into()))
    }

    pub fn context_mut(&mut self) -> Result<&mut Context> {
        let owner = self.context()?;
        Ok(self.objects.contexts.get_mut(&owner.context).ok_or(Status::ContextIsDestroyed)?)
    }

    pub fn limit(&mut self, limit: u32) -> Result<&mut u64> {
        Ok(self.context_mut()?.limits.get_mut(limit as usize).ok_or(Status::UnsupportedLimit)?)
    }

    fn add_context(&mut self, context: u64, device: usize, flags: u32) -> Result {
        if let Some(fault) = self.devices[device].fault {
            return Err(fault.into());
        }
        let legacy_stream = self.objects.new_handle();
        self.queue.add(legacy_stream, Stream::new(Owner { context, device }, true, legacy_stream));
        let (limits, peers, per_thread_streams) =
            ([1024, 8650752, 8 << 20, 2, 2048, 64, 0], HashSet::new(), HashMap::new());
        self.objects.contexts.insert(
            context,
            Context {
                device,
                flags,
                cache_preference: 0,
                limits,
                fault: None,
                peers,
                legacy_stream,
                per_thread_streams,
            },
        );
        Ok(())
    }

    pub fn create_context(&mut self, out: Out<u64>, options: u64, flags: u32, device: i32) -> Result {
        let (device, flags) = (self.device(device)?, checked_flags(flags)?);
        out.require()?;
        if options != 0 {
            return Err(Status::NotSupported.because("the emulator does not support a context's extra options"));
        }
        let context = self.objects.new_handle();
        self.add_context(context, device, flags)?;
        push(context);
        out.put(context)
    }

    pub fn retain_primary(&mut self, out: Out<u64>, device: i32) -> Result {
        let device = self.device(device)?;
        out.require()?;
        let (primary, flags) = (self.devices[device].primary, self.devices[device].primary_flags);
        if !self.objects.contexts.contains_key(&primary) {
            self.add_context(primary, device, flags)?;
        }
        self.devices[device].retained += 1;
        out.put(primary)
    }

    pub fn primary_state(&self, device: i32, flags: Out<u32>, active: Out<i32>) -> Result {
        let device = &self.devices[self.device(device)?];
        flags.put(device.primary_flags)?;
        active.put(self.objects.contexts.contains_key(&device.primary).into())
    }

    pub fn set_primary_flags(&mut self, device: i32, flags: u32) -> Result {
        let device = self.device(device)?;
        self.devices[device].primary_flags = checked_flags(flags)?;
        Ok(())
    }

    fn is_primary(&self, context: u64) -> bool {
        self.devices.iter().any(|device| device.primary == context)
    }

    fn known(&self, context: u64) -> Result {
        Status::InvalidContext.unless(self.objects.contexts.contains_key(&context) || self.is_primary(context))
    }

    pub fn push_current(&self, context: u64) -> Result {
        Status::InvalidValue.unless(context != 0)?;
        self.known(context).map(|()| push(context))
    }

    /// Replaces the top of the stack; null only takes it off.
    pub fn set_current(&self, context: u64) -> Result {
        if context != 0 {
            self.known(context)?;
        }
        with_stack(Vec::pop);
        if context != 0 {
            push(context);
        }
        Ok(())
    }

    pub fn set_peer_access(&mut self, peer: u64, flags: u32, enable: bool) -> Result {
        Status::InvalidValue.unless(flags == 0)?;
        let peer = self.objects.contexts.get(&peer).ok_or(Status::InvalidContext)?.device;
        let context = self.context_mut()?;
        if !enable {
            return Status::PeerAccessNotEnabled.unless(context.peers.remove(&peer));
        }
        Status::PeerAccessUnsupported.unless(peer != context.device)?;
        Status::PeerAccessAlreadyEnabled.unless(context.peers.insert(peer))
    }
}

impl Session {
    pub fn release_primary(&mut self, ordinal: i32) -> Result {
        let device = self.device(ordinal)?;
        let retained = self.devices[device].retained;
        Status::InvalidContext.unless(retained > 0)?;
        if retained == 1 {
            let _ = self.synchronize_context(self.devices[device].primary);
        }
        // Another thread may have retained it while this one waited.
        self.devices[device].retained = self.devices[device].retained.saturating_sub(1);
        if self.devices[device].retained == 0 {
            self.reset_primary(ordinal)?;
        }
        Ok(())
    }

    pub fn reset_primary(&mut self, device: i32) -> Result {
        self.remove_context(self.devices[self.device(device)?].primary);
        Ok(())
    }

    pub fn destroy_context(&mut self, context: u64) -> Result {
        Status::InvalidValue.unless(context != 0)?;
        Status::InvalidContext.unless(self.objects.contexts.contains_key(&context) && !self.is_primary(context))?;
        self.remove_context(context);
        with_stack(|stack| stack.pop_if(|top| *top == context));
        Ok(())
    }

    /// Its queued work runs first, so that a finding in it is still printed.
    fn remove_context(&mut self, context: u64) {
        let _ = self.synchronize_context(context);
        let owned: Vec<u64> = self
            .memory
            .iter()
            .filter(|allocation| allocation.owner.context == context)
            .map(|allocation| allocation.base)
            .collect();
        owned.into_iter().for_each(|base| self.release(base));
        self.queue.remove_context(context);
        let objects = &mut self.objects;
        objects.contexts.remove(&context);
        objects.modules.retain(|_, module| module.owner.context != context);
        objects.kernels.retain(|_, kernel| kernel.code.owner.context != context);
        objects.events.retain(|_, event| event.owner.context != context);
    }
}

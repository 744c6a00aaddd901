//! The calls on contexts.

use super::limit::DEFAULT_LIMITS;
use crate::driver::current::{self, push};
use crate::driver::objects::Context;
use crate::driver::state::{Driver, Session};
use crate::ffi::{Out, Result, Status};
use deviceemu_core::memory::{Origin, Owner};
use std::collections::{HashMap, HashSet};

/// With unified addressing, every context has this flag.
pub const MAP_HOST: u32 = 8;

pub fn pop(out: Out<u64>) -> Result {
    out.offer(current::pop().ok_or(Status::InvalidContext)?);
    Ok(())
}

pub fn checked_flags(flags: u32) -> Result<u32> {
    Status::InvalidValue
        .unless(flags <= 0xFF && (flags & 7).count_ones() <= 1)
        .map(|()| flags)
}

pub fn checked_cache_preference(preference: u32) -> Result {
    Status::InvalidValue.unless(preference <= 3)
}

impl Driver {
    /// For the calls that take a context, or null for the current one.
    pub fn owner_or_current(&self, context: u64) -> Result<Owner> {
        match context {
            0 => self.current_owner(),
            _ => self.known(context).and_then(|()| self.owner(context)),
        }
    }

    pub fn set_cache_preference(&mut self, preference: u32) -> Result {
        let context = self.context_mut()?;
        checked_cache_preference(preference).map(|()| context.cache_preference = preference)
    }

    fn add_context(&mut self, context: u64, device: usize, flags: u32) -> Result {
        if let Some(fault) = self.devices[device].fault {
            return Err(fault.into());
        }
        let legacy_stream = self.objects.new_handle();
        let owner = Owner { context, device };
        self.queue.order.add_context(owner, legacy_stream);
        self.objects.contexts.insert(
            context,
            Context {
                device,
                flags,
                cache_preference: 0,
                limits: DEFAULT_LIMITS,
                has_printed: false,
                fault: None,
                peers: HashSet::new(),
                legacy_stream,
                per_thread_streams: HashMap::new(),
            },
        );
        Ok(())
    }

    pub fn create_context(
        &mut self,
        out: Out<u64>,
        options: u64,
        flags: u32,
        device: i32,
    ) -> Result {
        let (device, flags) = (self.device(device)?, checked_flags(flags)?);
        out.require()?;
        if options != 0 {
            return Err(Status::NotSupported
                .because("the emulator does not support a context's extra options"));
        }
        let context = self.objects.new_handle();
        self.add_context(context, device, flags)?;
        push(context);
        out.put(context)
    }

    pub fn retain_primary(&mut self, out: Out<u64>, device: i32) -> Result {
        let device = self.device(device)?;
        out.require()?;
        let (primary, flags) = (
            self.devices[device].primary,
            self.devices[device].primary_flags,
        );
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
        let device = &mut self.devices[device];
        device.primary_flags = checked_flags(flags)?;
        if let Some(active) = self.objects.contexts.get_mut(&device.primary) {
            active.flags = flags;
        }
        Ok(())
    }

    fn is_primary(&self, context: u64) -> bool {
        self.devices.iter().any(|device| device.primary == context)
    }

    fn known(&self, context: u64) -> Result {
        Status::InvalidContext
            .unless(self.objects.contexts.contains_key(&context) || self.is_primary(context))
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
        current::pop();
        if context != 0 {
            push(context);
        }
        Ok(())
    }
}

impl Session {
    pub fn synchronize(&mut self, context: u64) -> Result {
        let owner = self.healthy(self.owner_or_current(context)?)?;
        self.refuse_captures_in(owner)?;
        self.synchronize_context(owner.context)
    }

    pub fn set_peer_access(&mut self, peer: u64, flags: u32, enable: bool) -> Result {
        Status::InvalidValue.unless(flags == 0)?;
        let peer = self
            .objects
            .contexts
            .get(&peer)
            .ok_or(Status::InvalidContext)?
            .device;
        // Work that is queued has the access that it was queued with.
        self.finish_context(self.context()?.context);
        let context = self.context_mut()?;
        if !enable {
            return Status::PeerAccessNotEnabled.unless(context.peers.remove(&peer));
        }
        Status::PeerAccessUnsupported.unless(peer != context.device)?;
        Status::PeerAccessAlreadyEnabled.unless(context.peers.insert(peer))
    }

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
        Status::InvalidContext
            .unless(self.objects.contexts.contains_key(&context) && !self.is_primary(context))?;
        self.remove_context(context);
        if current::top() == Some(context) {
            current::pop();
        }
        Ok(())
    }

    /// Its queued work runs first, so that a finding in it is still printed. Memory from a pool stays.
    fn remove_context(&mut self, context: u64) {
        let _ = self.synchronize_context(context);
        let owned: Vec<u64> = self
            .memory
            .iter()
            .filter(|allocation| allocation.owner.context == context)
            .filter(|allocation| allocation.origin != Origin::Pool)
            .map(|allocation| allocation.base)
            .collect();
        owned.into_iter().for_each(|base| self.release(base));
        self.memory.close_heap(context);
        self.queue.order.remove_context(context);
        let objects = &mut self.objects;
        objects.contexts.remove(&context);
        objects
            .captures
            .retain(|_, capture| capture.owner.context != context);
        objects
            .modules
            .retain(|_, module| module.owner.context != context);
        objects
            .kernels
            .retain(|_, kernel| kernel.owner.context != context);
        objects
            .events
            .retain(|_, event| event.owner.context != context);
    }
}

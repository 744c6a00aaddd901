//! The calls on streams.

use crate::driver::current;
use crate::driver::graph::Task;
use crate::driver::state::{Driver, Session};
use crate::driver::work::Work;
use crate::ffi::{HostFunction, HostNode, In, Out, Result, Status};
use crate::streams::Stream;
use deviceemu_core::memory::Owner;

const LEGACY: u64 = 1;
const PER_THREAD: u64 = 2;
const GREATEST_PRIORITY: i32 = -5;

// Values of `CUstreamAttrID`.
const ACCESS_POLICY_WINDOW: u32 = 1;
const SYNCHRONIZATION_POLICY: u32 = 3;
const PRIORITY: u32 = 8;
const DOMAIN_MAP: u32 = 9;
const DOMAIN: u32 = 10;

/// A stream's attributes are hints about speed, so they are only kept.
impl Stream {
    pub fn hint(&self, attribute: u32) -> Result<[u8; 32]> {
        let first_word = match attribute {
            ACCESS_POLICY_WINDOW | DOMAIN => 0,
            SYNCHRONIZATION_POLICY => -1,
            PRIORITY => self.priority,
            DOMAIN_MAP => 0x100,
            _ => return Err(Status::InvalidValue.into()),
        };
        let mut value = [0; 32];
        value[..4].copy_from_slice(&first_word.to_le_bytes());
        let given = self.hints.iter().find(|hint| hint.0 == attribute);
        Ok(given.map_or(value, |hint| hint.1))
    }

    pub fn set_hint(&mut self, attribute: u32, value: In<[u8; 32]>) -> Result {
        self.hint(attribute)?;
        match (attribute, value.cast::<i32>().get()?) {
            (PRIORITY, priority) => self.priority = priority.clamp(GREATEST_PRIORITY, 0),
            (SYNCHRONIZATION_POLICY, ..1 | 5..) => return Err(Status::InvalidValue.into()),
            _ => {
                self.hints.retain(|hint| hint.0 != attribute);
                self.hints.push((attribute, value.get()?));
            }
        }
        Ok(())
    }
}

impl Driver {
    /// The stream that a handle means on this thread, in a context that is fit for use.
    pub(super) fn named_stream(&mut self, handle: u64) -> Result<(u64, Owner)> {
        let stream = match handle {
            0 if current::default_stream_is_per_thread() => self.per_thread_stream()?,
            PER_THREAD => self.per_thread_stream()?,
            0 | LEGACY => self.context_mut()?.legacy_stream,
            _ => handle,
        };
        let state = self.queue.order.get(stream).ok_or(Status::InvalidHandle)?;
        Ok((stream, self.healthy(state.name.owner)?))
    }

    /// The same, unless a capture keeps it from being used.
    pub fn stream(&mut self, handle: u64) -> Result<(u64, Owner)> {
        let (stream, owner) = self.named_stream(handle)?;
        self.refuse_turn_with_captures(stream, owner)?;
        Ok((stream, owner))
    }

    /// The same, for a call that adds to the stream.
    pub fn stream_for_work(&mut self, handle: u64) -> Result<(u64, Owner)> {
        let (stream, owner) = self.stream(handle)?;
        let capture = self.objects.captures.get(&stream);
        Status::StreamCaptureInvalidated.unless(capture.is_none_or(|capture| !capture.spoiled))?;
        Ok((stream, owner))
    }

    pub fn stream_state(&mut self, handle: u64) -> Result<&mut Stream> {
        let (stream, _) = self.stream(handle)?;
        Ok(self
            .queue
            .order
            .get_mut(stream)
            .ok_or(Status::InvalidHandle)?)
    }

    pub fn copy_hints(&mut self, to: u64, from: u64) -> Result {
        let from = self.stream_state(from)?;
        let hints = (from.hints.clone(), from.priority);
        let to = self.stream_state(to)?;
        (to.hints, to.priority) = hints;
        Ok(())
    }

    pub(super) fn is_legacy(&self, stream: u64) -> bool {
        (self.queue.order.get(stream)).is_some_and(|stream| stream.name.ordinal == 0)
    }

    fn per_thread_stream(&mut self) -> Result<u64> {
        let thread = current::thread();
        let known = self.context_mut()?.per_thread_streams.get(&thread).copied();
        let stream = known.map_or_else(|| self.add_stream(true, 0), Ok)?;
        self.context_mut()?
            .per_thread_streams
            .insert(thread, stream);
        Ok(stream)
    }

    fn add_stream(&mut self, blocking: bool, priority: i32) -> Result<u64> {
        let (handle, owner) = (self.objects.new_handle(), self.context()?);
        let priority = priority.clamp(GREATEST_PRIORITY, 0);
        self.queue
            .order
            .add_stream(handle, owner, blocking, priority);
        Ok(handle)
    }

    pub fn create_stream(&mut self, out: Out<u64>, flags: u32, priority: i32) -> Result {
        self.context()?;
        Status::InvalidValue.unless(flags <= 1 && !out.is_null())?;
        out.put(self.add_stream(flags == 0, priority)?)
    }

    pub fn destroy_stream(&mut self, handle: u64) -> Result {
        Status::InvalidHandle.unless(handle > PER_THREAD && !self.is_legacy(handle))?;
        let (stream, _) = self.stream(handle)?;
        self.abandon_capture(stream);
        self.queue.order.remove_stream(stream);
        Ok(())
    }

    pub fn priority_range(&self, least: Out<i32>, greatest: Out<i32>) -> Result {
        self.context()?;
        least.offer(0);
        greatest.offer(GREATEST_PRIORITY);
        Ok(())
    }

    /// A stream that the host may wait for.
    fn real_stream(&mut self, handle: u64) -> Result<(u64, Owner)> {
        let (stream, owner) = self.stream(handle)?;
        self.refuse_capture(stream, "there is nothing to wait for")?;
        self.refuse_while_capturing().map(|()| (stream, owner))
    }
}

impl Session {
    pub fn synchronize_stream(&mut self, stream: u64) -> Result {
        let (stream, owner) = self.real_stream(stream)?;
        self.wait_for_stream(stream, owner)
    }

    pub fn query_stream(&mut self, stream: u64) -> Result {
        let (stream, owner) = self.real_stream(stream)?;
        self.poll(&self.queue.order.of_stream(stream), owner)
    }

    pub fn add_callback(
        &mut self,
        handle: u64,
        function: HostFunction,
        data: u64,
        flags: u32,
    ) -> Result {
        let (stream, owner) = self.stream_for_work(handle)?;
        Status::InvalidValue.unless(!function.is_null() && flags == 0)?;
        self.refuse_capture(stream, "use `cuLaunchHostFunc`: a callback cannot be added")?;
        self.submit_host_function(stream, owner, Work::Host(function, data, Some(handle)))?;
        self.keep_pace_with_host_functions();
        Ok(())
    }

    pub fn launch_host_function(
        &mut self,
        stream: u64,
        function: HostFunction,
        data: u64,
    ) -> Result {
        let (stream, owner) = self.stream_for_work(stream)?;
        Status::InvalidValue.unless(!function.is_null())?;
        if !self.capture(stream, Task::Host(HostNode { function, data })) {
            self.submit_host_function(stream, owner, Work::Host(function, data, None))?;
            self.keep_pace_with_host_functions();
        }
        Ok(())
    }
}

//! The calls on events. Their times are this machine's, and say nothing of a GPU's.

use crate::driver::graph::Task;
use crate::driver::objects::Event;
use crate::driver::state::{Driver, Session};
use crate::driver::work::Work;
use crate::ffi::{Out, Result, Status};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

const DISABLE_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;
/// A flag of recording and of waiting: a graph is to do that to the event at each launch.
const EXTERNAL: u32 = 1;

impl Driver {
    pub(super) fn event(&self, handle: u64) -> Result<Event> {
        let event = self
            .objects
            .events
            .get(&handle)
            .ok_or(Status::InvalidHandle)?;
        self.healthy(event.owner).map(|_| event.clone())
    }

    /// An event that the host may wait for.
    fn real_event(&mut self, handle: u64) -> Result<Event> {
        let event = self.event(handle)?;
        if let Some(id) = event.captured_in {
            self.spoil_capture(self.stream_capturing(id)?);
            return Err(Status::CapturedEvent.into());
        }
        self.refuse_while_capturing().map(|()| event)
    }

    pub fn create_event(&mut self, out: Out<u64>, flags: u32) -> Result {
        let (owner, timed) = (self.context()?, flags & DISABLE_TIMING == 0);
        Status::InvalidValue
            .unless(flags <= 7 && !(timed && flags & INTERPROCESS != 0) && !out.is_null())?;
        let handle = self.objects.new_handle();
        self.objects.events.insert(
            handle,
            Event {
                owner,
                timed,
                clock: None,
                time: None,
                captured_in: None,
                captured_after: Vec::new(),
            },
        );
        out.put(handle)
    }

    pub fn destroy_event(&mut self, handle: u64) -> Result {
        self.event(handle)?;
        self.objects.events.remove(&handle);
        Ok(())
    }

    pub fn record_event(&mut self, handle: u64, stream: u64, flags: u32) -> Result {
        let (mut event, (stream, owner)) = (self.event(handle)?, self.stream_for_work(stream)?);
        Status::InvalidValue.unless(flags <= EXTERNAL)?;
        Status::InvalidHandle.unless(event.owner == owner)?;
        (event.clock, event.time, event.captured_in) = (None, None, None);
        match (self.objects.captures.get(&stream), flags) {
            (Some(_), EXTERNAL) => {
                self.capture(stream, Task::Record(handle));
                return Ok(());
            }
            (None, EXTERNAL) => return Err(Status::IllegalState.into()),
            (Some(capture), _) => {
                (event.captured_in, event.captured_after) =
                    (Some(capture.id), capture.after.clone())
            }
            (None, _) => {
                event.time = event.timed.then(|| self.stamp(stream));
                event.clock = Some(self.queue.mark(stream));
            }
        }
        self.objects.events.insert(handle, event);
        Ok(())
    }

    /// The time at which the stream gets here, once it has.
    fn stamp(&mut self, stream: u64) -> Arc<OnceLock<Instant>> {
        if self.queue.is_idle(stream) {
            return Arc::new(Instant::now().into());
        }
        let time = Arc::default();
        self.submit(stream, Work::Stamp(Arc::clone(&time)));
        time
    }

    pub fn wait_for_event(&mut self, handle: u64, event_handle: u64, flags: u32) -> Result {
        let (event, (stream, _)) = (self.event(event_handle)?, self.stream_for_work(handle)?);
        Status::InvalidValue.unless(flags <= EXTERNAL)?;
        match (self.objects.captures.get(&stream), flags) {
            (Some(_), EXTERNAL) => _ = self.capture(stream, Task::Wait(event_handle)),
            (None, EXTERNAL) => return Err(Status::IllegalState.into()),
            (Some(_), _) if event.clock.is_some() => {
                self.spoil_capture(stream);
                return Err(Status::StreamCaptureIsolation.because(
                    "a capture cannot wait for an event that was recorded outside it; \
                     cudarc makes such waits unless its event tracking is disabled",
                ));
            }
            _ => match event.captured_in {
                Some(id) => self.join_capture(stream, id, &event.captured_after)?,
                None => (self.queue.order).wait(stream, &event.clock.unwrap_or_default()),
            },
        }
        Ok(())
    }
}

impl Session {
    pub fn query_event(&mut self, event: u64) -> Result {
        let event = self.real_event(event)?;
        self.poll(&event.clock.unwrap_or_default(), event.owner)
    }

    pub fn synchronize_event(&mut self, event: u64) -> Result {
        let event = self.real_event(event)?;
        self.wait(&event.clock.unwrap_or_default(), event.owner)
    }

    pub fn elapsed_time(&mut self, out: Out<f32>, start: u64, end: u64) -> Result {
        let events = [self.event(start)?, self.event(end)?];
        if let Some(id) = events.iter().find_map(|event| event.captured_in) {
            self.stream_capturing(id)?;
            return Err(Status::CapturedEvent.into());
        }
        Status::InvalidHandle.unless(events[0].owner == events[1].owner)?;
        Status::InvalidHandle
            .unless(!out.is_null() && events.iter().all(|event| event.time.is_some()))?;
        let mut times = Vec::new();
        for event in events {
            self.poll(&event.clock.unwrap_or_default(), event.owner)?;
            times.push(
                event
                    .time
                    .and_then(|time| time.get().copied())
                    .ok_or(Status::NotReady)?,
            );
        }
        let milliseconds =
            |from: Instant, to: Instant| to.saturating_duration_since(from).as_secs_f32() * 1e3;
        out.put(milliseconds(times[0], times[1]) - milliseconds(times[1], times[0]))
    }
}

//! Graphs, as far as capturing one stream's launches, copies and memsets, and replaying them.

use super::pointer::Out;
use super::run::Work;
use super::state::Driver;
use super::status::{Result, Status};
use crate::streams::Capture;
use std::sync::Arc;

const AUTO_FREE_ON_LAUNCH: u64 = 1;
const USE_NODE_PRIORITY: u64 = 8;

impl Driver {
    pub fn begin_capture(&mut self, stream: u64) -> Result {
        Status::StreamCaptureUnsupported.unless(stream > 1)?;
        let capture = &mut self.stream_state(stream)?.capture;
        Status::IllegalState.unless(capture.is_none())?;
        *capture = Some(Capture { work: Vec::new(), spoiled: false });
        Ok(())
    }

    /// A `CUstreamCaptureStatus`.
    pub fn capture_status(&mut self, stream: u64) -> Result<u32> {
        Ok(self.stream_state(stream)?.capture.as_ref().map_or(0, |capture| 1 + u32::from(capture.spoiled)))
    }

    /// Returns whether there was one.
    pub fn spoil_capture(&mut self, stream: u64) -> bool {
        self.queue
            .get(stream)
            .and_then(|stream| stream.capture.as_mut())
            .map(|capture| capture.spoiled = true)
            .is_some()
    }

    pub fn refuse_capture(&mut self, stream: u64, what: &str) -> Result {
        if self.spoil_capture(stream) {
            return Err(Status::StreamCaptureUnsupported
                .because(format!("the emulator does not support {what} in a stream that is capturing")));
        }
        Ok(())
    }

    pub fn end_capture(&mut self, stream: u64, out: Out<u64>) -> Result {
        let capture = self.stream_state(stream)?.capture.take().ok_or(Status::IllegalState)?;
        out.put(0)?;
        Status::StreamCaptureInvalidated.unless(!capture.spoiled)?;
        out.put(self.add_graph(capture.work.into()))
    }

    fn add_graph(&mut self, work: Arc<[Work]>) -> u64 {
        let handle = self.objects.new_handle();
        self.objects.graphs.insert(handle, work);
        handle
    }

    pub fn graph(&self, handle: u64) -> Result<Arc<[Work]>> {
        Ok(self.objects.graphs.get(&handle).ok_or(Status::InvalidValue)?.clone())
    }

    pub fn instantiate(&mut self, out: Out<u64>, graph: u64, flags: u64) -> Result {
        Status::InvalidValue.unless(flags & !(AUTO_FREE_ON_LAUNCH | USE_NODE_PRIORITY) == 0 && !out.is_null())?;
        out.put(self.add_graph(self.graph(graph)?))
    }

    pub fn launch_graph(&mut self, graph: u64, stream: u64) -> Result {
        let ((stream, owner), graph) = (self.stream(stream)?, self.graph(graph)?);
        Status::InvalidValue
            .unless(graph.iter().all(|work| !matches!(work, Work::Launch(launch) if launch.code.owner != owner)))?;
        graph.iter().for_each(|work| self.submit(stream, work.clone()));
        Ok(())
    }

    pub fn destroy_graph(&mut self, graph: u64) -> Result {
        Status::InvalidValue.unless(self.objects.graphs.remove(&graph).is_some())
    }
}

//! Capturing streams' work as a graph, and the calls that are not allowed meanwhile.
//!
//! A capture begins in one stream. Another joins it by waiting for an event that was recorded in it.

use crate::driver::current;
use crate::driver::objects::{Capture, CaptureMode};
use crate::driver::state::Driver;
use crate::ffi::{In, Out, Result, Status};
use deviceemu_core::memory::Owner;
use std::collections::HashSet;

fn checked_mode(mode: u32) -> Result<CaptureMode> {
    use CaptureMode::*;
    let mode = [Global, ThreadLocal, Relaxed].get(mode as usize);
    Ok(*mode.ok_or(Status::InvalidValue)?)
}

/// Like a real driver, it takes any number, and an unknown one means the global mode.
pub fn exchange_mode(mode: In<u32>) -> Result {
    let new = mode.get()?;
    mode.as_out().put(current::capture_mode())?;
    current::set_capture_mode(new);
    Ok(())
}

impl Driver {
    /// It adds to `graph`, `after` those nodes, if it is given one.
    pub fn begin_capture(
        &mut self,
        stream: u64,
        mode: u32,
        graph: Option<u64>,
        after: Vec<u64>,
    ) -> Result {
        let (stream, owner) = self.named_stream(stream)?;
        Status::StreamCaptureUnsupported.unless(!self.is_legacy(stream))?;
        let mode = checked_mode(mode)?;
        Status::IllegalState.unless(!self.objects.captures.contains_key(&stream))?;
        if let Some(graph) = graph {
            self.check_nodes(graph, &after)?;
        }
        let capture = Capture {
            id: self.objects.new_handle(),
            owner,
            mode,
            thread: current::thread(),
            origin: stream,
            graph: graph.unwrap_or_else(|| self.objects.add_graph()),
            borrows_graph: graph.is_some(),
            after,
            lent: Vec::new(),
            spoiled: false,
        };
        self.objects.captures.insert(stream, capture);
        Ok(())
    }

    /// Makes the stream's next node depend on these too, which are nodes of the capture `id`.
    pub(super) fn join_capture(&mut self, stream: u64, id: u64, nodes: &[u64]) -> Result {
        let source = self.stream_capturing(id);
        let source = source.inspect_err(|_| _ = self.spoil_capture(stream))?;
        let joined = Capture {
            after: Vec::new(),
            ..self.objects.captures[&source].clone()
        };
        if self.is_legacy(stream) {
            self.spoil_capture(source);
            return Err(Status::StreamCaptureImplicit.into());
        }
        let own = self.objects.captures.entry(stream).or_insert(joined);
        if own.id != id {
            self.spoil_capture(stream);
            self.spoil_capture(source);
            return Err(Status::StreamCaptureMerge.into());
        }
        for node in nodes {
            if !own.after.contains(node) {
                own.after.push(*node);
            }
        }
        Ok(())
    }

    /// `cuStreamUpdateCaptureDependencies`, which adds to them, or with the flag 1 replaces them.
    pub fn redirect_capture(&mut self, stream: u64, nodes: &[u64], flags: u32) -> Result {
        let (stream, _) = self.stream_for_work(stream)?;
        let capture = self.objects.captures.get(&stream);
        let &Capture { id, graph, .. } = capture.ok_or(Status::IllegalState)?;
        Status::InvalidValue.unless(flags <= 1)?;
        self.check_nodes(graph, nodes)?;
        if let Some(capture) = self
            .objects
            .captures
            .get_mut(&stream)
            .filter(|_| flags == 1)
        {
            capture.after.clear();
        }
        self.join_capture(stream, id, nodes)
    }

    /// Whether the work of every stream in the capture leads to that of the one that began it.
    fn has_rejoined(&self, origin: &Capture) -> bool {
        let (mut pending, mut reached) = (origin.after.clone(), HashSet::new());
        while let Some(node) = pending.pop() {
            if let Some(node) = self
                .objects
                .nodes
                .get(&node)
                .filter(|_| reached.insert(node))
            {
                pending.extend(&node.after);
            }
        }
        let parts = self
            .objects
            .captures
            .values()
            .filter(|part| part.id == origin.id);
        parts
            .flat_map(|part| &part.after)
            .all(|node| reached.contains(node))
    }

    /// The capture ends even if this fails, unless it began in another stream.
    pub fn end_capture(&mut self, stream: u64, out: Out<u64>) -> Result {
        let (stream, _) = self.named_stream(stream)?;
        let capture = self.objects.captures.get(&stream);
        let capture = capture.ok_or(Status::IllegalState)?.clone();
        out.offer(0);
        let outcome = if capture.origin != stream {
            self.spoil_capture(stream);
            return Err(Status::StreamCaptureUnmatched.into());
        } else if capture.mode != CaptureMode::Relaxed && capture.thread != current::thread() {
            Err(Status::StreamCaptureWrongThread.into())
        } else if capture.spoiled {
            Err(Status::StreamCaptureInvalidated.into())
        } else if !self.has_rejoined(&capture) {
            Err(Status::StreamCaptureUnjoined.because(
                "record an event on each stream that joined the capture, and make this one wait for it",
            ))
        } else {
            Ok(())
        };
        if outcome.is_ok() && out.put(capture.graph).is_ok() {
            self.objects
                .captures
                .retain(|_, part| part.id != capture.id);
        } else {
            self.abandon_capture(stream);
        }
        outcome
    }

    /// Takes the stream out of its capture. If that began here, it ends, and gives no graph.
    pub(super) fn abandon_capture(&mut self, stream: u64) {
        let capture = self.objects.captures.remove(&stream);
        if let Some(capture) = capture.filter(|capture| capture.origin == stream) {
            self.objects
                .captures
                .retain(|_, part| part.id != capture.id);
            if !capture.borrows_graph {
                self.remove_graph(capture.graph);
            }
        }
    }

    /// Gives the status, and if a capture is active, its id, its graph, the nodes that the next
    /// will depend on, their edges' data, and their number.
    pub fn capture_info(&mut self, stream: u64, status: Out<u32>, outs: [Out<u64>; 5]) -> Result {
        status.put(self.capture_status(stream)?)?;
        let (stream, _) = self.named_stream(stream)?;
        if let Some(capture) = self
            .objects
            .captures
            .get_mut(&stream)
            .filter(|one| !one.spoiled)
        {
            let count = capture.after.len();
            capture.lent = [&capture.after[..], &vec![0; count]].concat();
            let [nodes, data] = [0, count].map(|at| capture.lent[at..].as_ptr() as u64);
            let values = [capture.id, capture.graph, nodes, data, count as u64];
            outs.iter()
                .zip(values)
                .for_each(|(out, value)| out.offer(value));
        }
        Ok(())
    }

    /// A `CUstreamCaptureStatus`.
    pub fn capture_status(&mut self, stream: u64) -> Result<u32> {
        let (stream, owner) = self.named_stream(stream)?;
        Status::StreamCaptureImplicit.unless(self.captures_in_turn(stream, owner).is_empty())?;
        let capture = self.objects.captures.get(&stream);
        Ok(capture.map_or(0, |capture| 1 + u32::from(capture.spoiled)))
    }

    /// A stream of the capture with this `id`, unless that has ended.
    pub(super) fn stream_capturing(&self, id: u64) -> Result<u64> {
        let mut captures = self.objects.captures.iter();
        let found = captures.find(|(_, capture)| capture.id == id);
        Ok(*found.ok_or(Status::InvalidValue)?.0)
    }

    /// Makes the stream's capture fail at its end. Returns whether there was one.
    pub(super) fn spoil_capture(&mut self, stream: u64) -> bool {
        let id = self.objects.captures.get(&stream).map(|capture| capture.id);
        for part in self.objects.captures.values_mut() {
            part.spoiled |= Some(part.id) == id;
        }
        id.is_some()
    }

    /// For a call that cannot be captured.
    pub(super) fn refuse_capture(&mut self, stream: u64, why: &str) -> Result {
        if self.spoil_capture(stream) {
            let reason = format!("{why} in a stream that is capturing");
            return Err(Status::StreamCaptureUnsupported.because(reason));
        }
        Ok(())
    }

    /// For a call that allocates, frees or waits, which a graph would not do again.
    pub(super) fn refuse_while_capturing(&mut self) -> Result {
        let own = checked_mode(current::capture_mode()).unwrap_or(CaptureMode::Global);
        self.refuse_for(|capture| match (capture.mode, own) {
            (CaptureMode::Relaxed, _) | (_, CaptureMode::Relaxed) => false,
            (CaptureMode::Global, CaptureMode::Global) => true,
            _ => capture.thread == current::thread(),
        })
    }

    /// For waiting on a whole context, which no mode allows.
    pub(super) fn refuse_captures_in(&mut self, owner: Owner) -> Result {
        self.refuse_for(|capture| capture.owner == owner)
    }

    fn refuse_for(&mut self, forbids: impl Fn(&Capture) -> bool) -> Result {
        let mut result = Ok(());
        for capture in self.objects.captures.values_mut() {
            if forbids(capture) {
                capture.spoiled = true;
                let reason = "this call is not allowed while a stream is capturing";
                result = Err(Status::StreamCaptureUnsupported.because(reason));
            }
        }
        result
    }

    /// The capturing streams that `stream` would wait for, if it is a legacy default stream.
    fn captures_in_turn(&self, stream: u64, owner: Owner) -> Vec<u64> {
        let is_blocking = |&other: &u64| self.queue.order.get(other).is_some_and(|it| it.blocking);
        (self.objects.captures.iter())
            .filter(|(_, capture)| capture.owner == owner && self.is_legacy(stream))
            .map(|(&other, _)| other)
            .filter(is_blocking)
            .collect()
    }

    pub(super) fn refuse_turn_with_captures(&mut self, stream: u64, owner: Owner) -> Result {
        let mut result = Ok(());
        for other in self.captures_in_turn(stream, owner) {
            self.spoil_capture(other);
            let reason = "the default stream cannot be used while a blocking stream is capturing";
            result = Err(Status::StreamCaptureImplicit.because(reason));
        }
        result
    }
}

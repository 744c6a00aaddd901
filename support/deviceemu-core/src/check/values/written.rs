//! Finds the record of which bytes are written, for each kind of memory.

use crate::access::Target;
use crate::check::state::BlockChecks;
use crate::decode::ARGUMENTS;
use crate::memory::{Bytes, Written};

impl BlockChecks {
    /// Which bytes of `target` are written.
    #[inline(always)]
    pub(super) fn written<'a>(&'a self, warp: u32, target: Target<'a>) -> Option<&'a Written> {
        match target {
            Target::Global { allocation, .. } => Some(&allocation.buffer.written),
            Target::Shared(compartment) => Some(&self.shared[compartment].as_ref()?.written),
            Target::Local { frame, part, .. } => {
                self.warps[warp as usize].frames.get(frame)?.get(part)
            }
        }
    }

    /// The same, unless all are known to be.
    #[inline(always)]
    pub(in crate::check) fn partly_written<'a>(
        &'a self,
        warp: u32,
        target: Target<'a>,
    ) -> Option<&'a Written> {
        self.written(warp, target)
            .filter(|written| !written.is_complete())
    }

    /// A warp starts a call in `frame`, whose memory is `parts`. Its local variables are unwritten,
    /// and its arguments are written until a bad value is put there.
    pub fn enter(&mut self, warp: u32, frame: usize, parts: &[Bytes]) {
        let frames = &mut self.warps[warp as usize].frames;
        if frames.len() <= frame {
            frames.resize_with(frame + 1, Vec::new);
        }
        if frames[frame].is_empty() {
            frames[frame] = parts
                .iter()
                .map(|bytes| Written::private(bytes.len()))
                .collect();
        }
        for (part, written) in frames[frame].iter().enumerate() {
            if part == ARGUMENTS {
                written.mark(0..parts[part].len());
                written.settle();
            } else if written.is_kept() {
                written.clear();
            }
        }
    }

    /// A function of the driver's has written its result, over whatever was there.
    pub fn answer(&self, warp: u32, frame: usize, bytes: std::ops::Range<usize>) {
        if let Some(warp) = self.warps.get(warp as usize) {
            warp.frames[frame][ARGUMENTS].mark(bytes);
        }
    }

    /// A call or a return copies `len` bytes of arguments, each end at a frame and an offset.
    pub fn pass(&self, warp: u32, from: (usize, usize), to: (usize, usize), len: usize) {
        if let Some(warp) = self.warps.get(warp as usize) {
            let [source, target] = [from.0, to.0].map(|frame| &warp.frames[frame][ARGUMENTS]);
            target.inherit(to.1, source, from.1, len);
        }
    }
}

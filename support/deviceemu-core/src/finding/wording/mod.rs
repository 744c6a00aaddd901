//! The words of every finding: what happened, to whom, and what to do about it.

mod addresses;
mod asynchronous;
mod divergence;
mod host;
mod launches;
mod message;
mod names;
mod races;
mod storage;
mod values;

use super::kind::Kind;
use super::mistake::{Failure, Finding, Mistake};
use crate::decode::Place;
use message::{label, line_of};
pub use message::{Label, Message};
use std::fmt::{self, Display, Formatter};

impl Finding {
    /// Puts it into words.
    pub fn message(&self) -> Message {
        let mut message = self.message_in_kernel();
        let Some(host_line) = &self.host_line else {
            return message;
        };
        for label in std::iter::once(&mut message.label).chain(&mut message.other) {
            let place = label.place.get_or_insert_default();
            // A line whose text is known is the reader's own already.
            if (place.source.as_ref()).is_none_or(|source| source.file.text.is_none()) {
                place.source = Some(host_line.clone());
            }
        }
        message
    }

    fn message_in_kernel(&self) -> Message {
        match &self.mistake {
            Mistake::BadAddress { access, size, fault, clue, reach } => addresses::bad_address(access, *size, fault, clue.as_ref(), reach),
            Mistake::BadCall { at, pointer } => Message::new(
                "a call through a pointer that is not a function's",
                label(at, format!("calls {pointer:#x}")),
                "take a device function's address in device code; the host's addresses mean nothing here",
            ),
            Mistake::BadTexture { at, handle } => Message::new(
                "a texture object that does not exist",
                label(at, format!("reads the texture {handle:#x}")),
                "keep the texture object alive until the kernel has run",
            ),
            Mistake::BadSurface { at, handle } => Message::new(
                "a surface object that does not exist",
                label(at, format!("uses the surface {handle:#x}")),
                "keep the surface object alive until the kernel has run",
            ),
            Mistake::BadSurfacePlace { at, place: [x, y, z], bytes, size: [width, height, depth] } => Message::new(
                match self.mistake.kind() {
                    Kind::Misaligned => "a misaligned access to a surface",
                    _ => "an access outside a surface",
                },
                label(at, format!("uses {bytes} bytes at x = {x}, y = {y}, z = {z}")),
                "x counts bytes, so multiply the column by the size of an element; \
                 keep threads past the edge from using it, or pass `cudaBoundaryModeZero`",
            )
            .note(format!("the surface is {width} bytes wide, {height} high and {depth} deep")),
            Mistake::StackOverflow { at, depth, frame_bytes, limit } => storage::stack_overflow(at, *depth, *frame_bytes, *limit),
            Mistake::SharedAlias { read, write } => storage::shared_alias(read, write),
            Mistake::DifferentBarriers { at, other } => divergence::different_barriers(at, other),
            Mistake::SkippedBarrier { at, branch } => divergence::skipped_barrier(at, branch),
            Mistake::WarpMask { at, mask, arrived, fault } => divergence::warp_mask(at, *mask, *arrived, fault),
            Mistake::BadFree { at, address, was_freed } => storage::bad_free(at, *address, *was_freed),
            Mistake::Launch(mistake) => launches::message(mistake),
            Mistake::Async(mistake) => asynchronous::message(mistake),
            Mistake::Race(race) => races::race(race),
            Mistake::Host(mistake) => host::message(mistake),
            Mistake::BadValue(value) => values::bad_value(value),
            Mistake::Endless { at, budget } => Message::new(
                format!("no block finished in {budget} steps"),
                label(at, "is still running here"),
                "check that the loop ends, or that what it waits for can happen; \
                 a kernel that is merely long needs a larger DEVICEEMU_BUDGET",
            ),
            Mistake::Deadlock { at } => Message::new(
                "a deadlock: every thread of a block is waiting",
                label(at, "waits here"),
                "make sure that every thread which a barrier or a mask counts on can reach it",
            ),
        }
    }

    /// The notes that end every finding: its kernel and count, and how to see its source.
    pub(super) fn closing_notes(&self) -> impl Iterator<Item = String> {
        let times = if self.count > 1 {
            format!(", {} times", self.count)
        } else {
            String::new()
        };
        let kernel = self
            .kernel
            .as_ref()
            .map(|kernel| format!("in kernel `{kernel}`{times}"));
        let [place, _] = self.mistake.places();
        let no_source = place.is_some_and(|place| place.source.is_none());
        let mut headers: Vec<_> = (self.mistake.places().into_iter())
            .filter_map(|place| place?.header.as_ref())
            .map(|header| format!("inside the header {}:{}", header.file.path, header.line))
            .collect();
        headers.dedup();
        headers.into_iter().chain(kernel).chain(
            no_source.then(|| "compile with `-lineinfo` to see the line of the source".into()),
        )
    }
}

/// For a place that is shown as PTX, because its source file was not given.
pub(super) fn origin_of_ptx(place: &Place) -> Option<String> {
    let source = place.source.as_ref()?;
    Some(format!(
        "PTX line {} comes from {}:{}",
        place.ptx_line, source.file.path, source.line
    ))
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (at, what) = match self {
            Self::Assert => return write!(f, "an assertion failed"),
            Self::Unsupported(error) => return write!(f, "{error}"),
            Self::OutOfMemory => return write!(f, "this machine has no room for its threads"),
            Self::Trap(at) => (at, "executes `trap`"),
            Self::BadSwitch(at) => (at, "jumps outside a `switch`"),
        };
        write!(f, "{at} {what} at {}", line_of(&at.place))
    }
}

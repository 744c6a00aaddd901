//! Copies and memsets: checked at the call, and carried out when their stream gets to them.

use crate::driver::graph::Task;
use crate::driver::state::{Driver, Session};
use crate::driver::work::{is_pageable, Work};
use crate::ffi::{Copy3D, Corner, Memset, Pointer, Result, Status};
use deviceemu_core::finding::Region;
use deviceemu_core::memory::{Origin, Owner, Rows};

/// From this size, a copy from pageable memory into an idle stream is made at once, not staged.
const LARGE: usize = 1 << 20;

/// When a copy's call returns, as NVIDIA's "API synchronization behavior" has it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Returns {
    AtOnce,
    /// When its stream's earlier work is done, and its bytes are on their way.
    OnceStarted,
    OnceDone,
}

impl Returns {
    fn of_copy(to: &Rows, from: &Rows, is_plain: bool) -> Self {
        let on_host = [to, from].map(|rows| rows.allocation.origin.is_on_host());
        let is_managed = |rows: &Rows| {
            matches!(
                rows.allocation.origin,
                Origin::Managed | Origin::Variable { .. }
            )
        };
        match on_host {
            _ if is_pageable(to) => Self::OnceDone,
            [true, true] if !is_managed(to) && !is_managed(from) => Self::OnceDone,
            _ if !is_plain => Self::AtOnce,
            [false, false] => Self::AtOnce,
            [false, true] if is_pageable(from) => Self::OnceStarted,
            _ => Self::OnceDone,
        }
    }
}

/// The caller may reuse pageable memory as soon as the call returns, so it is copied now.
fn staged(mut rows: Rows) -> Result<Rows> {
    if is_pageable(&rows) {
        rows.allocation = rows.allocation.staged().map_err(|_| Status::OutOfMemory)?;
    }
    Ok(rows)
}

impl Driver {
    /// A copy on a legacy default stream also takes a turn on that of each other context whose
    /// device memory it uses. These are those streams.
    fn streams_of_owners(&self, stream: u64, owner: Owner, ends: [&Rows; 2]) -> Vec<u64> {
        let legacy = |owner: Owner| Some(self.objects.contexts.get(&owner.context)?.legacy_stream);
        ends.into_iter()
            .filter(|rows| legacy(owner) == Some(stream) && !rows.allocation.origin.is_on_host())
            .filter_map(|rows| legacy(rows.allocation.owner))
            .filter(|&other| other != stream)
            .collect()
    }

    fn rows(&self, pointer: Pointer, [width, height]: [usize; 2], pitch: usize) -> Result<Rows> {
        Status::InvalidValue.unless(height == 1 || width <= pitch)?;
        let span = (height - 1)
            .checked_mul(pitch)
            .and_then(|last| last.checked_add(width))
            .ok_or(Status::InvalidValue)?;
        let allocation = self
            .allocation(pointer.address)
            .cloned()
            .or_else(|| pointer.pageable(span));
        let allocation = allocation.ok_or_else(|| {
            Status::InvalidValue.because(format!("{:#x} is not in any allocation", pointer.address))
        })?;
        let offset = (pointer.address - allocation.base) as usize;
        if span > allocation.len() - offset {
            let region = Region::of(&allocation, None);
            return Err(Status::InvalidValue.because(format!(
                "{span} bytes at offset {offset} run past the end of {region}"
            )));
        }
        Ok(Rows {
            allocation,
            offset,
            width,
            height,
            pitch,
        })
    }

    /// Where a copy of this `size` starts, its pitch, and the rows from one slice to the next.
    fn corner(&self, corner: &Corner, size: [usize; 3]) -> Result<(Pointer, usize, usize)> {
        let ([x, y, z], mut pitch, mut height) = (corner.start, corner.pitch, corner.height);
        Status::InvalidValue.unless(corner.mipmap_level == 0)?;
        if let Some(array) = corner.array() {
            let sides = self.array(array)?.sides()?;
            if (0..3).any(|axis| corner.start[axis].saturating_add(size[axis]) > sides[axis]) {
                return Err(Status::InvalidValue.because(format!(
                    "a copy of {size:?} at {:?} runs out of an array of {sides:?}, in bytes, rows and slices",
                    corner.start
                )));
            }
            [pitch, height, _] = sides;
        }
        // A pitch or a height of 0 stands for the least that will do.
        let [right, bottom] = [x.saturating_add(size[0]), y.saturating_add(size[1])];
        let pitch = if pitch == 0 { right } else { pitch };
        let height = if height == 0 { bottom } else { height };
        if right > pitch || bottom > height {
            return Err(Status::InvalidValue
                .because("the copy is wider than its pitch, or taller than a slice"));
        }
        let row = z.wrapping_mul(height).wrapping_add(y);
        let start = corner
            .pointer()?
            .advanced(row.wrapping_mul(pitch).wrapping_add(x));
        Ok((start, pitch, height))
    }

    /// A copy's destination and source, for each slice, or for all at once if they adjoin.
    pub(super) fn slices(&self, copy: &Copy3D) -> Result<Vec<[Rows; 2]>> {
        let [width, mut height, mut depth] = copy.size;
        if copy.size.contains(&0) {
            return Ok(Vec::new());
        }
        let (to, from) = (
            self.corner(&copy.to, copy.size)?,
            self.corner(&copy.from, copy.size)?,
        );
        if to.2 == height && from.2 == height {
            (height, depth) = (height.saturating_mul(depth), 1);
        }
        let slice = |(start, pitch, rows): (Pointer, usize, usize), z: usize| {
            let offset = z.checked_mul(rows).and_then(|rows| rows.checked_mul(pitch));
            self.rows(
                start.advanced(offset.ok_or(Status::InvalidValue)?),
                [width, height],
                pitch,
            )
        };
        // The last goes first, so that a wild depth fails at once.
        let mut slices = Vec::new();
        for z in (0..depth).rev() {
            slices.push([slice(to, z)?, slice(from, z)?]);
        }
        slices.reverse();
        Ok(slices)
    }

    /// The bytes that a memset covers, and what it repeats over them.
    pub(super) fn filled(&self, memset: &Memset) -> Result<(Rows, Box<[u8]>)> {
        let (element, [count, height]) = (memset.element_bytes as usize, memset.size);
        let is_aligned = (memset.to | memset.pitch as u64).is_multiple_of(element as u64);
        Status::InvalidValue
            .unless(matches!(element, 1 | 2 | 4) && is_aligned && count.min(height) > 0)?;
        let size = [count.saturating_mul(element), height];
        Ok((
            self.rows(memset.to.into(), size, memset.pitch)?,
            memset.value[..element].into(),
        ))
    }
}

impl Session {
    /// `stream` is `None` for the calls that are not `Async`, here and below.
    pub fn copy(&mut self, to: Corner, from: Corner, bytes: usize, stream: Option<u64>) -> Result {
        self.copy_3d(
            Copy3D {
                from,
                to,
                size: [bytes, 1, 1],
            },
            stream,
        )
    }

    /// The slices of a copy that is to be a node.
    pub(super) fn slices_of_node(&mut self, copy: &Copy3D) -> Result<Vec<[Rows; 2]>> {
        self.reserve_again(copy.to.pointer()?.address)?;
        self.reserve_again(copy.from.pointer()?.address)?;
        self.slices(copy)
    }

    pub fn copy_3d(&mut self, copy: Copy3D, stream: Option<u64>) -> Result {
        let (handle, _) = self.stream_for_work(stream.unwrap_or(0))?;
        let slices = match self.objects.captures.contains_key(&handle) {
            true => self.slices_of_node(&copy)?,
            false => self.slices(&copy)?,
        };
        let is_plain = stream.is_none();
        if let Some([to, from]) = slices.first() {
            if is_plain && Returns::of_copy(to, from, is_plain) != Returns::AtOnce {
                self.refuse_capture(handle, "a copy cannot wait")?;
            }
            if self.capture(handle, Task::Copy(copy)) {
                return Ok(());
            }
        }
        for slice in slices {
            self.copy_rows(slice, handle, is_plain)?;
        }
        Ok(())
    }

    fn copy_rows(&mut self, [to, from]: [Rows; 2], handle: u64, is_plain: bool) -> Result {
        let (_, owner) = self.stream(handle)?;
        let returns = Returns::of_copy(&to, &from, is_plain);
        let others = self.streams_of_owners(handle, owner, [&to, &from]);
        for &other in &others {
            let theirs = self.queue.mark(other);
            self.queue.order.wait(handle, &theirs);
        }
        if returns == Returns::OnceStarted {
            let earlier = self.queue.mark(handle);
            self.wait(&earlier, owner)?;
            // Another thread may have destroyed the context meanwhile.
            self.stream(handle)?;
        }
        let at_once = returns != Returns::AtOnce
            || is_pageable(&from) && from.span() >= LARGE && self.queue.is_idle(handle);
        if at_once {
            self.enqueue(handle, Work::Copy { to, from, is_plain });
        } else {
            let from = staged(from)?;
            self.submit(handle, Work::Copy { to, from, is_plain });
        }

        let done = self.queue.order.of_stream(handle);
        for other in others {
            self.queue.order.wait(other, &done);
        }
        match returns {
            Returns::OnceDone => return self.wait(&done, owner),
            _ if at_once => self.finish(&done),
            _ => {}
        }
        Ok(())
    }

    /// Repeats `value` over `size` elements.
    pub fn fill(
        &mut self,
        to: u64,
        value: &[u8],
        [count, height]: [usize; 2],
        pitch: usize,
        stream: Option<u64>,
    ) -> Result {
        let (handle, owner) = self.stream_for_work(stream.unwrap_or(0))?;
        if count == 0 || height == 0 {
            return Ok(());
        }
        let mut memset = Memset {
            to,
            pitch,
            value: [0; 4],
            element_bytes: value.len() as u32,
            size: [count, height],
        };
        memset.value[..value.len()].copy_from_slice(value);
        if self.objects.captures.contains_key(&handle) {
            self.reserve_again(to)?;
        }
        let (to, value) = self.filled(&memset)?;
        let is_plain = stream.is_none();
        let waits = is_plain && to.allocation.origin.is_on_host();
        if waits {
            self.refuse_capture(handle, "a memset cannot wait")?;
        }
        if !self.capture(handle, Task::Fill(memset)) {
            self.submit(
                handle,
                Work::Fill {
                    to,
                    value,
                    is_plain,
                },
            );
        }
        if waits {
            self.wait_for_stream(handle, owner)?;
        }
        Ok(())
    }
}

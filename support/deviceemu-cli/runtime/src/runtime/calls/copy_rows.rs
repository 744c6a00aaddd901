//! Copies of rectangles and boxes, between pitched memory and arrays. Each becomes the driver's 3D copy.

use super::array;
use super::copy::{check_direction, EITHER_WAY};
use super::memory::{Extent, Pitched};
use crate::runtime::context::in_context;
use crate::runtime::driver::*;
use crate::runtime::error::{because, require, Result, INVALID_PITCH, INVALID_VALUE};

/// One end of a [`BoxCopy`]: an array or pitched memory, and where in it to start.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct End {
    array: u64,
    start: Extent,
    memory: Pitched,
}

/// `cudaMemcpy3DParms`. Where an array takes part, widths are in its texels.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BoxCopy {
    from: End,
    to: End,
    extent: Extent,
    kind: u32,
}

/// `cudaMemcpy3DPeerParms`: each end is followed by its device.
#[repr(C)]
#[derive(Clone, Copy)]
struct PeerCopy {
    from: End,
    from_device: i32,
    to: End,
    to_device: i32,
    extent: Extent,
}

calls! { in_context:
    cudaMemcpy2D(to: u64, to_pitch: usize, from: u64, pitch: usize, width: usize, height: usize, kind: u32) [ptds] =>
        copy(rows(to, to_pitch), rows(from, pitch), [width, height], kind, None);
    cudaMemcpy2DAsync(to: u64, to_pitch: usize, from: u64, pitch: usize, width: usize, height: usize, kind: u32, stream: u64) [ptsz] =>
        copy(rows(to, to_pitch), rows(from, pitch), [width, height], kind, Some(stream));
    cudaMemcpy2DToArray(to: u64, x: usize, y: usize, from: u64, pitch: usize, width: usize, height: usize, kind: u32) [ptds] =>
        copy(in_array(to, x, y), rows(from, pitch), [width, height], kind, None);
    cudaMemcpy2DToArrayAsync(to: u64, x: usize, y: usize, from: u64, pitch: usize, width: usize, height: usize, kind: u32, stream: u64) [ptsz] =>
        copy(in_array(to, x, y), rows(from, pitch), [width, height], kind, Some(stream));
    cudaMemcpy2DFromArray(to: u64, pitch: usize, from: u64, x: usize, y: usize, width: usize, height: usize, kind: u32) [ptds] =>
        copy(rows(to, pitch), in_array(from, x, y), [width, height], kind, None);
    cudaMemcpy2DFromArrayAsync(to: u64, pitch: usize, from: u64, x: usize, y: usize, width: usize, height: usize, kind: u32, stream: u64) [ptsz] =>
        copy(rows(to, pitch), in_array(from, x, y), [width, height], kind, Some(stream));
    cudaMemcpy2DArrayToArray(to: u64, to_x: usize, to_y: usize, from: u64, x: usize, y: usize, width: usize, height: usize, kind: u32) [ptds] =>
        copy(in_array(to, to_x, to_y), in_array(from, x, y), [width, height], kind, None);

    cudaMemcpyToArray(to: u64, x: usize, y: usize, from: u64, bytes: usize, kind: u32) [ptds] => run_on(in_array(to, x, y), rows(from, 0), bytes, kind, None);
    cudaMemcpyToArrayAsync(to: u64, x: usize, y: usize, from: u64, bytes: usize, kind: u32, stream: u64) [ptsz] =>
        run_on(in_array(to, x, y), rows(from, 0), bytes, kind, Some(stream));
    cudaMemcpyFromArray(to: u64, from: u64, x: usize, y: usize, bytes: usize, kind: u32) [ptds] => run_on(rows(to, 0), in_array(from, x, y), bytes, kind, None);
    cudaMemcpyFromArrayAsync(to: u64, from: u64, x: usize, y: usize, bytes: usize, kind: u32, stream: u64) [ptsz] =>
        run_on(rows(to, 0), in_array(from, x, y), bytes, kind, Some(stream));
    cudaMemcpyArrayToArray(to: u64, to_x: usize, to_y: usize, from: u64, x: usize, y: usize, bytes: usize, kind: u32) [ptds] =>
        run_on(in_array(to, to_x, to_y), in_array(from, x, y), bytes, kind, None);

    cudaMemcpy3D(copy: In<BoxCopy>) [ptds] => submit(copy.get()?.for_driver()?, None);
    cudaMemcpy3DAsync(copy: In<BoxCopy>, stream: u64) [ptsz] => submit(copy.get()?.for_driver()?, Some(stream));
    cudaMemcpy3DPeer(copy: In<PeerCopy>) [ptds] => submit(copy.get()?.for_driver()?, None);
    cudaMemcpy3DPeerAsync(copy: In<PeerCopy>, stream: u64) [ptsz] => submit(copy.get()?.for_driver()?, Some(stream));
}

fn rows(address: u64, pitch: usize) -> Corner {
    let mut corner = Corner::from(In::<u8>::at(address));
    corner.pitch = pitch;
    corner
}

/// `x` is in bytes.
fn in_array(array: u64, x: usize, y: usize) -> Corner {
    let mut corner = Corner::in_array(array, x);
    corner.start[1] = y;
    corner
}

/// Its address, unless it is an array.
fn address(corner: &Corner) -> Result<Option<u64>> {
    Ok(Some(corner.pointer()?.address).filter(|_| corner.array().is_none()))
}

fn checked(to: Corner, from: Corner, size: [usize; 3], kind: u32) -> Result<Copy3D> {
    check_direction(address(&to)?, address(&from)?, kind)?;
    let is_short =
        |end: &&Corner| end.array().is_none() && end.pitch < size[0] && size[1..] != [1, 1];
    if let Some(Corner { pitch, .. }) = [to, from].iter().find(is_short) {
        let reason = format!("a pitch of {pitch} is less than a row's {} bytes", size[0]);
        return Err(because(INVALID_PITCH, reason));
    }
    Ok(Copy3D { from, to, size })
}

fn submit(copy: Copy3D, stream: Option<u64>) -> Result {
    match stream {
        Some(stream) => cuMemcpy3DAsync_v2((&copy).into(), stream),
        None => cuMemcpy3D_v2((&copy).into()),
    }
}

fn copy(
    to: Corner,
    from: Corner,
    [width, height]: [usize; 2],
    kind: u32,
    stream: Option<u64>,
) -> Result {
    submit(checked(to, from, [width, height, 1], kind)?, stream)
}

/// A run of bytes, which in an array goes on from the end of one row to the start of the next.
fn run_on(to: Corner, from: Corner, mut bytes: usize, kind: u32, stream: Option<u64>) -> Result {
    let mut ends = [
        (to, row_bytes(&to, bytes)?),
        (from, row_bytes(&from, bytes)?),
    ];
    while bytes > 0 {
        let room = ends.map(|(corner, row)| row - corner.start[0]);
        let piece = bytes.min(room[0]).min(room[1]);
        copy(ends[0].0, ends[1].0, [piece, 1], kind, stream)?;
        for (corner, row) in &mut ends {
            let x = corner.start[0] + piece;
            corner.start = [x % *row, corner.start[1] + x / *row, 0];
        }
        bytes -= piece;
    }
    Ok(())
}

/// The bytes in each of its rows, if it has room for `bytes`. Plain memory is one row of that many.
fn row_bytes(corner: &Corner, bytes: usize) -> Result<usize> {
    let Some(array) = corner.array() else {
        return Ok(bytes);
    };
    let (channels, Extent([width, height, _]), _) = array::info(array)?;
    let ([x, y, _], row) = (corner.start, width * channels.bytes());
    let room = height.max(1).saturating_sub(y) * row;
    require(x < row && bytes <= room.saturating_sub(x), INVALID_VALUE).map(|()| row)
}

impl End {
    /// The bytes of what its start and a copy's width are counted in.
    fn unit(array: Option<u64>) -> Result<usize> {
        array.map_or(Ok(1), |array| Ok(array::info(array)?.0.bytes()))
    }

    fn corner(self) -> Result<Corner> {
        require(
            (self.array == 0) != (self.memory.address == 0),
            INVALID_VALUE,
        )?;
        let mut corner = match self.array {
            0 => rows(self.memory.address, self.memory.pitch),
            array => in_array(array, 0, 0),
        };
        (corner.start, corner.height) = (self.start.0, self.memory.height);
        corner.start[0] = corner.start[0].saturating_mul(Self::unit(corner.array())?);
        Ok(corner)
    }

    fn of(corner: Corner, width: usize) -> Result<Self> {
        let [x, y, z] = corner.start;
        let memory = address(&corner)?.map(|address| Pitched {
            address,
            pitch: corner.pitch,
            width,
            height: corner.height,
        });
        Ok(Self {
            array: corner.array().unwrap_or(0),
            start: Extent([x / Self::unit(corner.array())?, y, z]),
            memory: memory.unwrap_or_default(),
        })
    }
}

impl BoxCopy {
    /// A copy of one row.
    pub fn plain(to: u64, from: u64, bytes: usize, kind: u32) -> Result<Copy3D> {
        checked(rows(to, bytes), rows(from, bytes), [bytes, 1, 1], kind)
    }

    pub fn for_driver(self) -> Result<Copy3D> {
        let (to, from, Extent([width, height, depth])) =
            (self.to.corner()?, self.from.corner()?, self.extent);
        let bytes = width.saturating_mul(End::unit(to.array().or(from.array()))?);
        checked(to, from, [bytes, height, depth], self.kind)
    }

    pub fn of(
        Copy3D {
            from,
            to,
            size: [bytes, height, depth],
        }: Copy3D,
    ) -> Result<Self> {
        let width = bytes / End::unit(to.array().or(from.array()))?;
        Ok(Self {
            from: End::of(from, width)?,
            to: End::of(to, width)?,
            extent: Extent([width, height, depth]),
            kind: EITHER_WAY,
        })
    }
}

impl PeerCopy {
    fn for_driver(self) -> Result<Copy3D> {
        for device in [self.from_device, self.to_device] {
            get(|out| cuDeviceGet(out, device))?;
        }
        let (from, to, extent) = (self.from, self.to, self.extent);
        BoxCopy {
            from,
            to,
            extent,
            kind: EITHER_WAY,
        }
        .for_driver()
    }
}

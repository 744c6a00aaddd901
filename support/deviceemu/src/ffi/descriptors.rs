//! The structs that calls take, laid out as `cuda.h` has them.

use super::pointer::{HostFunction, In, Pointer};
use super::status::{Result, Status};

// Values of `CUmemorytype`.
const HOST: u32 = 1;
const DEVICE: u32 = 2;
const ARRAY: u32 = 3;
const UNIFIED: u32 = 4;

/// One end of a [`Copy3D`].
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Corner {
    /// In bytes, rows and slices.
    pub start: [usize; 3],
    pub mipmap_level: usize,
    memory: Ends,
    context: u64,
    pub pitch: usize,
    /// The rows in a slice.
    pub height: usize,
}

/// The three ways to name a copy's memory, and which of them counts.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Ends {
    kind: u32,
    host: u64,
    device: u64,
    array: u64,
}

impl Corner {
    /// `offset` bytes into an array's first row.
    pub fn in_array(array: u64, offset: usize) -> Self {
        let mut corner = Self::default();
        (corner.memory.kind, corner.memory.array, corner.start[0]) = (ARRAY, array, offset);
        corner
    }

    pub fn array(&self) -> Option<u64> {
        (self.memory.kind == ARRAY).then_some(self.memory.array)
    }

    /// Where its memory begins. An array's handle is its address.
    pub fn pointer(&self) -> Result<Pointer> {
        let (address, may_be_pageable) = match self.memory.kind {
            HOST => (self.memory.host, true),
            DEVICE => (self.memory.device, false),
            ARRAY => (self.memory.array, false),
            UNIFIED => (self.memory.device, true),
            _ => return Err(Status::InvalidValue.into()),
        };
        Ok(Pointer {
            address,
            may_be_pageable,
        })
    }
}

impl<T: Into<Pointer>> From<T> for Corner {
    fn from(pointer: T) -> Self {
        let (pointer, mut corner) = (pointer.into(), Self::default());
        corner.memory.kind = if pointer.may_be_pageable {
            UNIFIED
        } else {
            DEVICE
        };
        corner.memory.device = pointer.address;
        corner
    }
}

/// `CUDA_MEMCPY3D` and `CUDA_MEMCPY3D_PEER`. Every other copy is put into this form.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Copy3D {
    pub from: Corner,
    pub to: Corner,
    /// In bytes, rows and slices.
    pub size: [usize; 3],
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Copy2D {
    corners: [Corner2D; 2],
    width: usize,
    height: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Corner2D {
    x: usize,
    y: usize,
    memory: Ends,
    pitch: usize,
}

impl From<Copy2D> for Copy3D {
    fn from(copy: Copy2D) -> Self {
        let [from, to] = copy.corners.map(|corner| Corner {
            start: [corner.x, corner.y, 0],
            memory: corner.memory,
            pitch: corner.pitch,
            ..Corner::default()
        });
        Self {
            from,
            to,
            size: [copy.width, copy.height, 1],
        }
    }
}

/// `CUDA_MEMSET_NODE_PARAMS`. Every other memset is put into this form.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Memset {
    pub to: u64,
    pub pitch: usize,
    pub value: [u8; 4],
    pub element_bytes: u32,
    /// In elements and rows.
    pub size: [usize; 2],
}

/// `CUDA_KERNEL_NODE_PARAMS_v1`, with which the later versions start.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct KernelNode {
    pub kernel: u64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    /// `kernelParams` and `extra`.
    pub arguments: [In<In<u8>>; 2],
}

/// `CUDA_HOST_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct HostNode {
    pub function: HostFunction,
    pub data: u64,
}

/// `CUDA_MEM_ALLOC_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AllocationNode {
    pub properties: PoolProperties,
    pub grants: u64,
    pub grant_count: usize,
    pub bytes: usize,
    pub address: u64,
}

/// `CUDA_GRAPH_INSTANTIATE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Instantiation {
    pub flags: u64,
    pub upload_stream: u64,
    pub bad_node: u64,
    pub result: u32,
}

/// `CUDA_ARRAY_DESCRIPTOR`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ArrayShape2D {
    pub size: [u64; 2],
    pub texel: TexelFormat,
}

/// `CUDA_ARRAY3D_DESCRIPTOR`. An array has a size of 0 along an axis that it lacks.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ArrayShape {
    pub size: [u64; 3],
    pub texel: TexelFormat,
    pub flags: u32,
}

impl From<ArrayShape2D> for ArrayShape {
    fn from(ArrayShape2D { size, texel }: ArrayShape2D) -> Self {
        Self {
            size: [size[0], size[1], 0],
            texel,
            flags: 0,
        }
    }
}

impl From<ArrayShape> for ArrayShape2D {
    fn from(ArrayShape { size, texel, .. }: ArrayShape) -> Self {
        Self {
            size: [size[0], size[1]],
            texel,
        }
    }
}

/// A `CUarray_format`, and a number of channels.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TexelFormat {
    pub format: u32,
    pub channels: u32,
}

/// `CUDA_RESOURCE_DESC`. Its three kinds overlay each other like this.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Resource {
    pub kind: u32,
    pub address_or_array: u64,
    pub texel: TexelFormat,
    pub width_or_bytes: u64,
    pub height: u64,
    pub pitch: u64,
    reserved: [u32; 23],
}

/// `CUDA_TEXTURE_DESC`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Sampler {
    pub addressing: [u32; 3],
    pub filter: u32,
    pub flags: u32,
    pub mipmaps: [u32; 5],
    pub border: [f32; 4],
    reserved: [u32; 12],
}

/// `CUmemLocation`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MemoryPlace {
    pub kind: u32,
    pub id: i32,
}

/// `CUmemAccessDesc`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Grant {
    pub place: MemoryPlace,
    pub flags: u32,
}

/// `CUmemPoolProps`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PoolProperties {
    pub kind: u32,
    pub handle_types: u32,
    pub place: MemoryPlace,
    pub security: u64,
    pub most_bytes: u64,
    reserved: [u64; 7],
}

//! Emulated memory: what is allocated, at which addresses, and which bytes hold a value.
//!
//! Device addresses are made up. They lie above any that the host uses, far apart from each
//! other, and are not reused, so that a stray address can be traced to the allocation it left.
//! Pinned and managed memory keep their host addresses, as they do on a GPU.

mod allocation;
mod buffer;
mod bytes;
mod garbage;
mod heap;
mod host_writes;
mod rows;
mod space;
mod surface;
mod tensor_map;
mod texture;
mod view;
mod windows;
mod written;

pub use crate::ptx::Type;
pub use allocation::{Allocation, Origin, OutOfMemory, Owner, Scalar};
pub use host_writes::{HostWrite, Writer};
pub use rows::Rows;
pub use space::Memory;
pub use surface::Surface;
pub use tensor_map::TensorMap;
pub use texture::{Addressing, Depth, Texture};

pub(crate) use buffer::POISON;
pub(crate) use bytes::Bytes;
pub(crate) use garbage::Garbage;
pub(crate) use space::{slot_of, Stray, LOW_HALF_OF_ADDRESSES};
pub(crate) use surface::Boundary;
pub(crate) use tensor_map::swizzled;
pub(crate) use texture::{cube_face, Tap};
pub(crate) use view::View;
pub(crate) use windows::*;
pub(crate) use written::Written;

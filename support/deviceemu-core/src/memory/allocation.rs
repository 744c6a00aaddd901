//! One allocation: where it is, how it came to be, and its values.

use super::buffer::Buffer;
use super::bytes::Bytes;
use super::windows::{GRID_WORKSPACE, PARAMETER_WINDOW};
use std::ptr::NonNull;
use std::sync::Arc;

/// How an allocation came to be.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// Ordinary device memory.
    Device,
    /// Device memory from its device's pool, as `cuMemAllocAsync` gives.
    Pool,
    /// Host memory that was allocated for the device to use too.
    Pinned {
        /// The driver's flags, which are only kept.
        flags: u32,
    },
    /// The program's own memory, pinned afterwards.
    Registered,
    /// Unified memory.
    Managed,
    /// A module's variable.
    Variable {
        /// As the source has it.
        name: String,
        /// It is `__constant__`.
        constant: bool,
        /// It is `__managed__`.
        managed: bool,
    },
    /// Ordinary host memory, which only a copy can use. It is outside the address space.
    Pageable,
    /// A launch's arguments, which are outside it too.
    Parameters,
    /// Device memory that a kernel allocated, which only kernels can use.
    Heap,
}

impl Origin {
    /// Whether the host can use its address too.
    pub fn is_on_host(&self) -> bool {
        !matches!(
            self,
            Self::Device | Self::Pool | Self::Heap | Self::Variable { managed: false, .. }
        )
    }

    /// Whether a kernel can only read it.
    pub fn is_read_only(&self) -> bool {
        matches!(
            self,
            Self::Parameters | Self::Variable { constant: true, .. }
        )
    }
}

/// Whose an allocation is. The default is device 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owner {
    /// A driver's handle for its context, which is only kept.
    pub context: u64,
    /// The device that it is on.
    pub device: usize,
}

/// The host has no room for an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory {
    /// The size that was asked for.
    pub bytes: usize,
}

impl std::error::Error for OutOfMemory {}

impl std::fmt::Display for OutOfMemory {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "this machine has no room for {} bytes", self.bytes)
    }
}

/// A number of 1, 2, 4 or 8 bytes that memory or an argument can hold.
pub trait Scalar: Copy {
    /// Its bits, at the low end.
    fn to_bits(self) -> u64;
    /// The number with these bits.
    fn from_bits(bits: u64) -> Self;
}

macro_rules! scalars {
    ($($ty:ty: $bits:ty),*) => {$(
        impl Scalar for $ty {
            fn to_bits(self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }

            fn from_bits(bits: u64) -> Self {
                Self::from_ne_bytes((bits as $bits).to_ne_bytes())
            }
        }
    )*};
}
scalars!(u8: u8, i8: u8, u16: u16, i16: u16, u32: u32, i32: u32, f32: u32, u64: u64, i64: u64, f64: u64);

/// A piece of memory that a kernel or a copy can use.
#[derive(Debug)]
pub struct Allocation {
    /// The address of its first byte: what to pass to a kernel.
    pub base: u64,
    /// How it came to be.
    pub origin: Origin,
    /// Whose it is.
    pub owner: Owner,
    /// Its place among the program's allocations, from 1. Variables are not counted, and those
    /// that kernels make are counted apart.
    pub number: u64,
    pub(crate) buffer: Buffer,
}

impl Allocation {
    /// The program's own memory, as one end of a copy.
    ///
    /// # Safety
    /// `len` bytes at `start` must be valid whenever the result is read or written. While it is,
    /// no other thread may use the same 4-byte words, except through the result.
    pub unsafe fn pageable(start: NonNull<u8>, len: usize) -> Arc<Self> {
        // SAFETY: the caller's promise is the same.
        let bytes = unsafe { Bytes::borrowed(start, len) };
        Self::outside(bytes.address(), bytes, Origin::Pageable)
    }

    /// A copy of its bytes as they are now, in pageable memory of the copy's own.
    pub fn staged(&self) -> Result<Arc<Self>, OutOfMemory> {
        let bytes = Bytes::zeroed(self.len()).ok_or(OutOfMemory { bytes: self.len() })?;
        bytes.copy_from(0, &self.buffer.bytes, 0, self.len());
        Ok(Self::outside(bytes.address(), bytes, Origin::Pageable))
    }

    pub(crate) fn parameters(packed: &[u8]) -> Result<Arc<Self>, OutOfMemory> {
        let bytes = Bytes::zeroed(packed.len()).ok_or(OutOfMemory {
            bytes: packed.len(),
        })?;
        bytes.view().write(0, packed);
        Ok(Self::outside(PARAMETER_WINDOW, bytes, Origin::Parameters))
    }

    /// The two words that a driver gives a cooperative launch.
    pub(crate) fn grid_workspace() -> Option<Arc<Self>> {
        Some(Self::outside(
            GRID_WORKSPACE,
            Bytes::zeroed(8)?,
            Origin::Device,
        ))
    }

    fn outside(base: u64, bytes: Bytes, origin: Origin) -> Arc<Self> {
        Arc::new(Self {
            base,
            origin,
            owner: Owner::default(),
            number: 0,
            buffer: Buffer::complete(bytes),
        })
    }

    /// Its size in bytes.
    pub fn len(&self) -> usize {
        self.buffer.bytes.len()
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Says that it holds rows which are padded to `pitch` bytes, for a finding's advice.
    pub fn set_pitch(&self, pitch: usize) {
        self.buffer.pitch.get_or_init(|| pitch);
    }

    /// Whether `address` is one of its bytes.
    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.base) < self.len() as u64
    }

    /// Its values. A byte that nothing has written is 0xFF, or past the first 64 MiB, 0.
    pub fn to_vec<T: Scalar>(&self) -> Vec<T> {
        let (view, size) = (self.buffer.bytes.view(), size_of::<T>());
        let value = |index| {
            let mut bits = [0; 8];
            view.read(index * size, &mut bits[..size]);
            T::from_bits(u64::from_le_bytes(bits))
        };
        (0..self.len() / size).map(value).collect()
    }

    /// Writes `values`, starting `offset` bytes in.
    ///
    /// # Panics
    /// If they run past its end.
    pub fn write<T: Scalar>(&self, offset: usize, values: &[T]) {
        let bytes = |value: &T| {
            value
                .to_bits()
                .to_le_bytes()
                .into_iter()
                .take(size_of::<T>())
        };
        self.buffer
            .write(offset, &values.iter().flat_map(bytes).collect::<Vec<u8>>());
    }
}

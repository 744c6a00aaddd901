//! What a launch can be given, and what is known of each such thing.

use std::any::type_name;
use std::fmt;

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    CudaSlice, CudaView, CudaViewMut, DeviceRepr, UnifiedSlice, UnifiedView, UnifiedViewMut,
};

/// Whatever cudarc's `arg` takes: a reference to a value, or to a buffer on the device.
///
/// `Kind` only keeps the two apart for the compiler, which works it out.
pub trait Argument<Kind> {
    #[doc(hidden)]
    fn describe(&self) -> Given;
}

pub struct Value;
pub struct Buffer;

/// One argument of a launch.
#[derive(Debug)]
pub struct Given {
    pub kind: Type,
    /// Where a value is. cudarc borrows it for as long as the launch that holds this.
    value: Option<*const u8>,
}

impl Given {
    /// The value of a `u64`, which is also cudarc's type for a device address.
    pub fn address(&self) -> Option<CUdeviceptr> {
        let value = self.value.filter(|_| self.kind == Type::of::<u64>(None))?;
        // SAFETY: the value is live, and is a `u64` by its name, its size and its alignment.
        Some(unsafe { value.cast::<u64>().read() })
    }

    /// Whether the integer that ends with the byte at `offset` has its highest bit set.
    pub fn has_top_bit(&self, offset: usize) -> bool {
        let value = self.value.filter(|_| offset < self.kind.size);
        // SAFETY: the value is live, and the byte is inside it.
        value.is_some_and(|value| unsafe { value.add(offset).read_volatile() } >= 0x80)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    /// `CudaSlice` or its like, if this is a buffer. The rest is then about one element.
    pub buffer: Option<&'static str>,
    pub name: &'static str,
    pub size: usize,
    pub align: usize,
}

impl Type {
    fn of<T>(buffer: Option<&'static str>) -> Self {
        Self {
            buffer,
            name: type_name::<T>(),
            size: size_of::<T>(),
            align: align_of::<T>(),
        }
    }
}

/// As the reader would write it, without the modules' names.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let in_name = |c: char| c.is_alphanumeric() || "_{}".contains(c);
        let (modules, last) = self.name.rsplit_once("::").unwrap_or(("", self.name));
        let kept = modules
            .split("::")
            .map(|part| part.trim_end_matches(in_name));
        let name: String = kept.chain([last]).collect();
        match self.buffer {
            Some(buffer) => write!(f, "{buffer}<{name}>"),
            None => f.write_str(&name),
        }
    }
}

impl<T: DeviceRepr> Argument<Value> for &T {
    fn describe(&self) -> Given {
        Given {
            kind: Type::of::<T>(None),
            value: Some(std::ptr::from_ref::<T>(self).cast()),
        }
    }
}

macro_rules! buffers {
    ($($name:literal for $buffer:ty,)*) => {$(
        impl<T> Argument<Buffer> for $buffer {
            fn describe(&self) -> Given {
                let kind = Type::of::<T>(Some($name));
                Given { kind, value: None }
            }
        }
    )*};
}

buffers! {
    "CudaSlice" for &CudaSlice<T>,
    "CudaSlice" for &mut CudaSlice<T>,
    "CudaView" for &CudaView<'_, T>,
    "CudaViewMut" for &mut CudaViewMut<'_, T>,
    "UnifiedSlice" for &UnifiedSlice<T>,
    "UnifiedSlice" for &mut UnifiedSlice<T>,
    "UnifiedView" for &UnifiedView<'_, T>,
    "UnifiedViewMut" for &UnifiedViewMut<'_, T>,
    "UnifiedViewMut" for &mut UnifiedViewMut<'_, T>,
}

//! The pointers that C callers pass. Values of these types come only from a driver call's
//! arguments, whose caller vouches that each is null or points to what the call documents; that
//! is what makes every `unsafe` here sound. A frontend is such a caller, and makes them from
//! references that outlive its call.

use super::status::{Result, Status};
use deviceemu_core::memory::Owner;
use deviceemu_core::{Allocation, Memory};
use std::ffi::{c_char, CStr};
use std::ptr::NonNull;
use std::sync::Arc;

/// No host address reaches the emulator's made-up ones.
const HOST_ADDRESS_BITS: u32 = 48;

fn require_on_host(address: u64) -> Result {
    if address >> HOST_ADDRESS_BITS != 0 {
        return Err(Status::InvalidValue.because(
            "the host writes this call's result, and the place for it is device memory: \
             take it in a variable on the host, and copy that to the device",
        ));
    }
    Status::InvalidValue.unless(address != 0)
}

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn null() -> Self {
        Self(std::ptr::null_mut())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn address(&self) -> u64 {
        self.0 as u64
    }

    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// For a call that must not act unless it can hand over the result.
    pub fn require(&self) -> Result {
        require_on_host(self.address())
    }

    pub fn put(&self, value: T) -> Result {
        self.put_at(0, value)
    }

    pub fn put_at(&self, index: usize, value: T) -> Result {
        self.require()?;
        // SAFETY: see the module's note.
        unsafe { self.0.add(index).write_unaligned(value) };
        Ok(())
    }

    /// For a result that the caller may do without.
    pub fn offer(&self, value: T) {
        let _ = self.put(value);
    }
}

impl<T> From<&mut T> for Out<T> {
    fn from(place: &mut T) -> Self {
        Self(place)
    }
}

impl<T> From<&mut [T]> for Out<T> {
    fn from(places: &mut [T]) -> Self {
        Self(places.as_mut_ptr())
    }
}

impl Out<u8> {
    #[inline]
    pub fn put_all(&self, bytes: &[u8]) -> Result {
        (0..bytes.len()).try_for_each(|index| self.put_at(index, bytes[index]))
    }

    /// Writes as much of `text` as fits in `room` bytes, and a zero. Returns how many that was.
    pub fn put_text(&self, text: &str, room: usize) -> Result<usize> {
        let bytes = text.bytes().take(room.saturating_sub(1)).chain([0]);
        bytes.take(room).try_fold(0, |index, byte| {
            self.put_at(index, byte).map(|()| index + 1)
        })
    }
}

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    /// For a result that points into the driver's own memory.
    pub fn lending<U>(values: &mut [U]) -> Self {
        Self(values.as_mut_ptr().cast_const().cast())
    }

    pub fn null() -> Self {
        Self::at(0)
    }

    /// For a pointer that the caller passed as a number.
    pub fn at(address: u64) -> Self {
        Self(address as *const T)
    }

    pub fn address(self) -> u64 {
        self.0 as u64
    }

    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    /// A field of the struct that it points to. Null stays null.
    pub fn field<U>(self, offset: usize) -> In<U> {
        In(self
            .0
            .wrapping_byte_add(if self.0.is_null() { 0 } else { offset })
            .cast())
    }

    /// For an array in which the call also gives its answers.
    pub fn as_out<U>(self) -> Out<U> {
        Out(self.0.cast_mut().cast())
    }

    pub fn get(self) -> Result<T> {
        self.get_at(0)
    }

    pub fn get_at(self, index: usize) -> Result<T> {
        Status::InvalidValue.unless(!self.0.is_null())?;
        // SAFETY: see the module's note.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    pub fn list(self, len: usize) -> Result<Vec<T>> {
        (0..len).map(|index| self.get_at(index)).collect()
    }
}

impl<T> From<&T> for In<T> {
    fn from(value: &T) -> Self {
        Self(value)
    }
}

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

impl Text {
    pub fn get(self) -> Result<String> {
        Status::InvalidValue.unless(!self.0.is_null())?;
        // SAFETY: see the module's note.
        Ok(unsafe { CStr::from_ptr(self.0) }
            .to_string_lossy()
            .into_owned())
    }
}

impl From<&CStr> for Text {
    fn from(text: &CStr) -> Self {
        Self(text.as_ptr())
    }
}

/// One end of a copy.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub address: u64,
    /// The call allows ordinary host memory here.
    pub(super) may_be_pageable: bool,
}

impl Pointer {
    pub fn advanced(self, bytes: usize) -> Self {
        Self {
            address: self.address.wrapping_add(bytes as u64),
            ..self
        }
    }

    /// Where `len` bytes of the caller's own memory start, if the call allows that here.
    pub fn on_host(self, len: usize) -> Option<NonNull<u8>> {
        let plausible =
            self.may_be_pageable && self.address.checked_add(len as u64)? >> HOST_ADDRESS_BITS == 0;
        NonNull::new(self.address as *mut u8).filter(|_| plausible)
    }

    /// That memory as one end of a copy, which may be used until the call returns.
    pub fn pageable(self, len: usize) -> Option<Arc<Allocation>> {
        // SAFETY: see the module's note.
        self.on_host(len)
            .map(|start| unsafe { Allocation::pageable(start, len) })
    }

    /// Lets kernels use that memory, until the program unregisters it.
    pub fn register(
        self,
        len: usize,
        memory: &mut Memory,
        owner: Owner,
    ) -> Option<Arc<Allocation>> {
        // SAFETY: see the module's note.
        self.on_host(len)
            .map(|start| unsafe { memory.register(start, len, owner) })
    }
}

impl From<u64> for Pointer {
    fn from(address: u64) -> Self {
        Self {
            address,
            may_be_pageable: false,
        }
    }
}

impl From<In<u8>> for Pointer {
    fn from(host: In<u8>) -> Self {
        Self {
            address: host.address(),
            may_be_pageable: true,
        }
    }
}

impl From<Out<u8>> for Pointer {
    fn from(host: Out<u8>) -> Self {
        In(host.0.cast_const()).into()
    }
}

/// A function of the program's, with the signature that its call documents.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct HostFunction(Option<unsafe extern "C" fn()>);

impl HostFunction {
    /// As `void (*)(void *)`.
    pub fn call_with(self, data: u64) {
        type Callback = unsafe extern "C" fn(u64);
        if let Some(function) = self.0 {
            // SAFETY: see the module's note.
            unsafe { std::mem::transmute::<unsafe extern "C" fn(), Callback>(function)(data) }
        }
    }

    /// As `void (*)(CUstream, CUresult, void *)`.
    pub fn call_back(self, stream: u64, code: u32, data: u64) {
        type Callback = unsafe extern "C" fn(u64, u32, u64);
        if let Some(function) = self.0 {
            // SAFETY: see the module's note.
            unsafe {
                std::mem::transmute::<unsafe extern "C" fn(), Callback>(function)(
                    stream, code, data,
                )
            }
        }
    }

    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    /// As `size_t (*)(int)`.
    pub fn size_for(self, threads: i32) -> Option<u64> {
        // SAFETY: see the module's note.
        self.0.map(|function| unsafe {
            std::mem::transmute::<unsafe extern "C" fn(), unsafe extern "C" fn(i32) -> u64>(
                function,
            )(threads)
        })
    }
}

//! Bytes that several threads read and write at once. Every access is checked here, whatever
//! its caller has checked already: this is what keeps a kernel inside the emulator.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, AtomicU8, Ordering};

#[derive(Debug)]
pub struct Bytes {
    start: NonNull<u8>,
    len: usize,
    /// What to give back to the allocator, unless the bytes are borrowed.
    owned: Option<(NonNull<u8>, Layout)>,
}

// SAFETY: kernels use atomic accesses only. Bulk copies happen under the driver's lock, which is
// also held for the whole of every launch.
unsafe impl Send for Bytes {}
// SAFETY: as above.
unsafe impl Sync for Bytes {}

/// Evaluates `$body` with `$cell` as the atomic integer of `$size` bytes at `$offset`.
macro_rules! with_cell {
    ($bytes:ident, $offset:ident, $size:ident, |$cell:ident| $body:expr) => {
        match $size {
            1 => with_cell!(@ $bytes, $offset, AtomicU8, $cell, $body),
            2 => with_cell!(@ $bytes, $offset, AtomicU16, $cell, $body),
            4 => with_cell!(@ $bytes, $offset, AtomicU32, $cell, $body),
            _ => with_cell!(@ $bytes, $offset, AtomicU64, $cell, $body),
        }
    };
    (@ $bytes:ident, $offset:ident, $atomic:ty, $cell:ident, $body:expr) => {{
        let pointer = $bytes.at($offset, size_of::<$atomic>()).cast::<$atomic>();
        assert!(pointer.is_aligned());
        // SAFETY: in bounds by `at`, aligned by the assertion, and valid while `self` is.
        let $cell = unsafe { &*pointer };
        $body
    }};
}

impl Bytes {
    /// How far either side of [`Bytes::for_host`] nothing else is allocated.
    pub const GUARD: usize = 1 << 16;

    pub fn zeroed(len: usize) -> Option<Self> {
        // With a larger alignment, the allocator would touch every page.
        Self::allocate(len, 16, 0)
    }

    pub fn filled(len: usize, byte: u8) -> Option<Self> {
        let bytes = Self::zeroed(len)?;
        bytes.fill(0, len, byte);
        Some(bytes)
    }

    /// Zeroed, page-aligned bytes whose address is given to the program.
    pub fn for_host(len: usize) -> Option<Self> {
        Self::allocate(len, 4096, Self::GUARD)
    }

    pub fn copy_of(source: &Self) -> Option<Self> {
        let bytes = Self::zeroed(source.len)?;
        bytes.copy_from(0, source, 0, source.len);
        Some(bytes)
    }

    fn allocate(len: usize, align: usize, guard: usize) -> Option<Self> {
        let layout = Layout::from_size_align(len.max(1).checked_add(2 * guard)?, align).ok()?;
        // SAFETY: the size is not zero.
        let block = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        // SAFETY: the block is longer than `guard`.
        Some(Self { start: unsafe { block.add(guard) }, len, owned: Some((block, layout)) })
    }

    /// The program's own memory; `None` for a null pointer.
    ///
    /// # Safety
    /// `len` bytes at `address` must stay valid for as long as the result is used.
    pub unsafe fn borrowed(address: u64, len: usize) -> Option<Self> {
        Some(Self { start: NonNull::new(address as *mut u8)?, len, owned: None })
    }

    pub fn address(&self) -> u64 {
        self.start.as_ptr() as u64
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        View { start: self.start, len: self.len, bytes: PhantomData }
    }

    pub fn write(&self, offset: usize, source: &[u8]) {
        // SAFETY: in bounds by `at`.
        unsafe { self.view().at(offset, source.len()).copy_from(source.as_ptr(), source.len()) }
    }

    pub fn fill(&self, offset: usize, len: usize, byte: u8) {
        // SAFETY: in bounds by `at`.
        unsafe { self.view().at(offset, len).write_bytes(byte, len) }
    }

    pub fn copy_from(&self, offset: usize, source: &Self, source_offset: usize, len: usize) {
        // SAFETY: both are in bounds by `at`, and `copy_from` lets them overlap.
        unsafe { self.view().at(offset, len).copy_from(source.view().at(source_offset, len), len) }
    }
}

/// Where some [`Bytes`] are, by value, so that a loop over lanes keeps it in registers.
#[derive(Clone, Copy)]
pub struct View<'a> {
    start: NonNull<u8>,
    len: usize,
    bytes: PhantomData<&'a Bytes>,
}

#[allow(clippy::unnecessary_cast)] // needless for one of the four sizes only
impl<'a> View<'a> {
    #[inline(always)]
    fn at(self, offset: usize, len: usize) -> *mut u8 {
        assert!(len <= self.len && offset <= self.len - len);
        // SAFETY: just checked.
        unsafe { self.start.as_ptr().add(offset) }
    }

    /// All the whole words.
    #[inline(always)]
    pub fn words(self) -> &'a [AtomicU32] {
        let start = self.start.as_ptr().cast::<AtomicU32>();
        assert!(start.is_aligned());
        // SAFETY: no longer than the bytes, aligned by the assertion, and valid while they are.
        unsafe { std::slice::from_raw_parts(start, self.len / 4) }
    }

    /// Asks the CPU to fetch a byte that will be wanted soon. Any offset is harmless.
    #[inline(always)]
    pub fn prefetch(self, offset: usize) {
        let _address = self.start.as_ptr().wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing and cannot fault.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0)
        };
    }

    /// `size` is 1, 2, 4 or 8, here and below.
    #[inline(always)]
    pub fn load(self, offset: usize, size: usize) -> u64 {
        with_cell!(self, offset, size, |cell| cell.load(Ordering::Relaxed) as u64)
    }

    #[inline(always)]
    pub fn store(self, offset: usize, size: usize, value: u64) {
        with_cell!(self, offset, size, |cell| cell.store(value as _, Ordering::Relaxed))
    }

    /// Replaces a value by `change` of it in one indivisible step, and returns the old and the new.
    #[inline(always)]
    pub fn update(self, offset: usize, size: usize, change: impl Fn(u64) -> u64) -> (u64, u64) {
        with_cell!(self, offset, size, |cell| {
            let mut new = 0;
            let swap = |old| {
                new = change(old as u64);
                Some(new as _)
            };
            let (Ok(old) | Err(old)) = cell.fetch_update(Ordering::SeqCst, Ordering::SeqCst, swap);
            (old as u64, new)
        })
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        if let Some((block, layout)) = self.owned {
            // SAFETY: allocated with this layout, and freed only here.
            unsafe { alloc::dealloc(block.as_ptr(), layout) }
        }
    }
}

//! Finding the PTX that nvcc has put into a program.

use super::driver::In;
use super::error::{because, Result, NO_KERNEL_IMAGE};
use std::ffi::CString;

/// What a program registers: `__fatBinC_Wrapper_t`, of `fatbinary_section.h`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Wrapper {
    magic: u32,
    version: u32,
    binary: In<u8>,
    /// With `-rdc=true`, the binary of each file that was linked, and then null.
    linked: In<In<u8>>,
}

const WRAPPER_MAGIC: u32 = 0x4662_43B1;
const LINKED_VERSION: u32 = 2;

/// The start of a fat binary. Its entries follow.
#[repr(C)]
#[derive(Clone, Copy)]
struct Header {
    magic: u32,
    version: u16,
    size: u16,
    entry_bytes: u64,
}

/// The start of an entry. Its payload follows.
#[repr(C)]
#[derive(Clone, Copy)]
struct Entry {
    kind: u16,
    version: u16,
    size: u32,
    payload_bytes: u64,
    other: [u64; 3],
    flags: u64,
}

const PTX: u16 = 1;
/// With LZ4, or with zstd.
const COMPRESSED: u64 = 0x2000 | 0x8000;

impl Wrapper {
    /// The PTX of each source file in it.
    pub fn texts(self) -> Result<Vec<CString>> {
        if self.magic != WRAPPER_MAGIC {
            return Err(because(NO_KERNEL_IMAGE, "nvcc did not build these kernels"));
        }
        if self.version != LINKED_VERSION {
            return Ok(vec![text_in(self.binary)?]);
        }
        let binaries = (0..).map_while(|index| self.linked.get_at(index).ok());
        (binaries
            .take_while(|binary| binary.address() != 0)
            .map(text_in))
        .collect()
    }
}

fn text_in(binary: In<u8>) -> Result<CString> {
    let header: Header = binary.cast().get()?;
    let mut offset = usize::from(header.size);
    while offset < usize::from(header.size) + header.entry_bytes as usize {
        let entry: Entry = binary.field(offset).get()?;
        offset += entry.size as usize;
        if entry.kind == PTX && entry.flags & COMPRESSED == 0 {
            let mut text = binary
                .field::<u8>(offset)
                .list(entry.payload_bytes as usize)?;
            text.retain(|&byte| byte != 0);
            return Ok(CString::new(text).unwrap_or_default());
        }
        offset += entry.payload_bytes as usize;
    }
    Err(because(
        NO_KERNEL_IMAGE,
        "this kernel was built for a GPU, and has no PTX that the emulator can read: \
         remove the old object files, and build again under `emulate`",
    ))
}

/// The release of CUDA that made some PTX, such as 13, which is 4 more than the PTX's own.
pub fn release_of(text: &CString) -> Option<i32> {
    let (_, version) = text.to_str().ok()?.split_once("\n.version ")?;
    Some(version.split('.').next()?.parse::<i32>().ok()? + 4)
}

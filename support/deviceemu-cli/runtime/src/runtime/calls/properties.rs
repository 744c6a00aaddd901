//! `cudaDeviceProp`, filled from the driver's attributes.

use crate::runtime::context::driver_only;
use crate::runtime::driver::*;
use crate::runtime::error::Result;

/// Some of the struct's fields. The numbers are those of `CUdevice_attribute`.
enum Fields {
    Int(&'static [u32]),
    Size(u32),
    /// An `int` that CUDA 13 removed.
    Old(u32),
    /// `int`s that CUDA 13 added.
    New(&'static [u32]),
}
use Fields::*;

/// All that follows `totalGlobalMem`, in order, up to the reserved space.
#[rustfmt::skip]
const FIELDS: &[Fields] = &[
    // sharedMemPerBlock to totalConstMem
    Size(8), Int(&[12, 10]), Size(11), Int(&[1, 2, 3, 4, 5, 6, 7]), Old(13), Size(9),
    // major to computeMode
    Int(&[75, 76]), Size(14), Size(51), Old(15), Int(&[16]), Old(17), Int(&[18, 19]), Old(20),
    // The largest textures
    Int(&[21, 77]), Old(69), Int(&[22, 23, 73, 74, 70, 71, 72, 45, 46, 24, 25, 26, 47, 48, 49]),
    Int(&[52, 42, 43, 27, 28, 29, 53, 54]),
    // The largest surfaces, and their alignment
    Int(&[55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68]), Size(30),
    // concurrentKernels to sharedMemPerMultiprocessor
    Int(&[31, 32, 33, 34, 50, 35, 40, 41]), Old(36), Int(&[37, 38, 108, 39, 78, 79, 80]), Size(81),
    // regsPerMultiprocessor to sharedMemPerBlockOptin
    Int(&[82, 83, 84, 85, 86]), Old(87), Int(&[88, 89, 90, 91, 95]), Old(96), Size(97),
    // pageableMemoryAccessUsesHostPageTables to the end
    Int(&[100, 101, 106, 109]), Size(111),
    Int(&[99, 112, 113, 114, 115, 116, 117, 118, 119, 121, 125, 120, 129]),
    New(&[130, 131, 133, 134, 139, 140, 143]),
];

const NAME_BYTES: usize = 256;
/// `luid` and its mask, which only Windows has, and padding.
const LUID_BYTES: usize = 16;

calls! { driver_only:
    cudaGetDeviceProperties(out: Out<u8>, device: i32) => fill(out, device, false);
    cudaGetDeviceProperties_v2(out: Out<u8>, device: i32) => fill(out, device, true);
}

/// CUDA 12's header turns the call's name into the one with `_v2`, and has the older layout.
fn fill(out: Out<u8>, device: i32, is_old: bool) -> Result {
    let attribute = |number| get(|out| cuDeviceGetAttribute(out, number, device));
    let mut bytes = vec![0; NAME_BYTES];
    cuDeviceGetName(Out::from(&mut bytes[..]), NAME_BYTES as i32, device)?;
    bytes.extend(get(|out| cuDeviceGetUuid_v2(out, device))?);
    bytes.extend([0; LUID_BYTES]);
    bytes.extend(get(|out| cuDeviceTotalMem_v2(out, device))?.to_ne_bytes());
    for fields in FIELDS {
        let ints = match fields {
            Size(number) => {
                bytes.resize(bytes.len().next_multiple_of(8), 0);
                bytes.extend((attribute(*number)? as u64).to_ne_bytes());
                continue;
            }
            Int(numbers) => numbers,
            New(numbers) if !is_old => numbers,
            Old(number) if is_old => std::slice::from_ref(number),
            New(_) | Old(_) => &[][..],
        };
        for &number in ints {
            bytes.extend(attribute(number)?.to_ne_bytes());
        }
    }
    Ok(out.put_all(&bytes)?)
}

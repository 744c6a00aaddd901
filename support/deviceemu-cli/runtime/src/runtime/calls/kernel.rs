//! A kernel's attributes, and its occupancy.

use crate::runtime::context::in_context;
use crate::runtime::driver::*;
use crate::runtime::error::{require, Result, INVALID_VALUE};
use crate::runtime::registry::registry;

/// The start of `cudaFuncAttributes`.
#[repr(C)]
struct Attributes {
    sizes: [usize; 3],
    ints: [i32; 13],
}

// The `CUfunction_attribute` for each of those fields.
const SIZES: [u32; 3] = [1, 2, 3];
const INTS: [u32; 13] = [0, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 14];

/// The driver's handle for the kernel that the host knows by this address.
pub fn kernel(function: u64) -> Result<u64> {
    registry().kernel(function)
}

calls! { in_context:
    cudaFuncGetAttributes(out: Out<Attributes>, function: u64) => out.put(attributes(kernel(function)?)?);
    cudaFuncSetAttribute(function: u64, attribute: u32, value: i32) => cuFuncSetAttribute(kernel(function)?, attribute, value);
    cudaFuncSetCacheConfig(function: u64, preference: u32) => cuFuncSetCacheConfig(kernel(function)?, preference);
    cudaFuncSetSharedMemConfig(function: u64, banks: u32) => kernel(function).and(require(banks <= 2, INVALID_VALUE));
    cudaFuncGetName(out: Out<*const u8>, function: u64) => cuFuncGetName(out, kernel(function)?);
    cudaFuncGetParamInfo(function: u64, index: usize, offset: Out<usize>, bytes: Out<usize>) => cuFuncGetParamInfo(kernel(function)?, index, offset, bytes);
    cudaGetFuncBySymbol(out: Out<u64>, function: u64) => out.put(kernel(function)?);
    // Here a `cudaKernel_t` is the host's address.
    cudaGetKernel(out: Out<u64>, function: u64) => out.put(kernel(function).map(|_| function)?);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(out: Out<i32>, function: u64, threads: i32, shared: u64) =>
        cuOccupancyMaxActiveBlocksPerMultiprocessor(out, kernel(function)?, threads, shared);
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out: Out<i32>, function: u64, threads: i32, shared: u64, flags: u32) =>
        cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, kernel(function)?, threads, shared, flags);
    cudaOccupancyAvailableDynamicSMemPerBlock(out: Out<u64>, function: u64, blocks: i32, threads: i32) =>
        cuOccupancyAvailableDynamicSMemPerBlock(out, kernel(function)?, blocks, threads);
}

fn attributes(kernel: u64) -> Result<Attributes> {
    let attribute = |number| get(|out| cuFuncGetAttribute(out, number, kernel));
    let (mut sizes, mut ints) = ([0; 3], [0; 13]);
    for (size, number) in sizes.iter_mut().zip(SIZES) {
        *size = attribute(number)? as usize;
    }
    for (int, number) in ints.iter_mut().zip(INTS) {
        *int = attribute(number)?;
    }
    Ok(Attributes { sizes, ints })
}

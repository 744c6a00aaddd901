//! Allocating, freeing and setting memory, and asking what a pointer points to.

use crate::runtime::context::in_context;
use crate::runtime::driver::*;
use crate::runtime::error::Result;
use crate::runtime::registry::release;

/// `cudaExtent`: a width, a height and a depth. `cudaPos` is laid out likewise.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Extent(pub [usize; 3]);

/// `cudaPitchedPtr`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Pitched {
    pub address: u64,
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}

/// The start of `cudaPointerAttributes`.
#[repr(C)]
#[derive(Default)]
pub struct Attributes {
    pub kind: u32,
    device: i32,
    on_device: u64,
    on_host: u64,
}

// Values of `cudaMemoryType`.
pub const PAGEABLE: u32 = 0;
pub const DEVICE: u32 = 2;
const MANAGED: u32 = 3;

calls! { in_context:
    cudaMalloc(out: Out<u64>, bytes: usize) => allocate(out, bytes, || cuMemAlloc_v2(out, bytes));
    cudaMallocManaged(out: Out<u64>, bytes: usize, flags: u32) => allocate(out, bytes, || cuMemAllocManaged(out, bytes, flags));
    cudaMallocPitch(out: Out<u64>, pitch: Out<usize>, width: usize, height: usize) => allocate_rows(out, pitch, width, height);
    cudaMalloc3D(out: Out<Pitched>, extent: Extent) => allocate_box(out, extent);
    // Freeing null is the usual way to start a context, or to learn of its fault.
    cudaFree(address: u64) => get(cuCtxGetFlags).and_then(|_| cuMemFree_v2(address));
    cudaMemGetInfo(free: Out<u64>, total: Out<u64>) => cuMemGetInfo_v2(free, total);
    cudaPointerGetAttributes(out: Out<Attributes>, address: u64) => out.put(attributes(address)?);

    cudaMallocHost(out: Out<u64>, bytes: usize) => cuMemHostAlloc(out, bytes, 0);
    cudaHostAlloc(out: Out<u64>, bytes: usize, flags: u32) => cuMemHostAlloc(out, bytes, flags);
    cudaFreeHost(address: u64) => cuMemFreeHost(address);
    cudaHostRegister(memory: Out<u8>, bytes: usize, flags: u32) => cuMemHostRegister_v2(memory, bytes, flags);
    cudaHostUnregister(address: u64) => cuMemHostUnregister(address);
    cudaHostGetDevicePointer(out: Out<u64>, address: u64, flags: u32) => cuMemHostGetDevicePointer_v2(out, address, flags);
    cudaHostGetFlags(out: Out<u32>, address: u64) => cuMemHostGetFlags(out, address);

    // CUDA 12 has a device and a stream where 13 has a place, flags and a stream.
    cudaMemPrefetchAsync(address: u64, bytes: usize, place: u64, fourth: u64, fifth: u64) [ptsz] =>
        cuMemPrefetchAsync_v2(address, bytes, place, 0, if release() < 13 { fourth } else { fifth });
    cudaMemPrefetchAsync_v2(address: u64, bytes: usize, place: u64, flags: u32, stream: u64) [ptsz] => cuMemPrefetchAsync_v2(address, bytes, place, flags, stream);
    cudaMemAdvise(address: u64, bytes: usize, advice: u32, place: u64) => cuMemAdvise_v2(address, bytes, advice, place);
    cudaMemAdvise_v2(address: u64, bytes: usize, advice: u32, place: u64) => cuMemAdvise_v2(address, bytes, advice, place);
    cudaStreamAttachMemAsync(stream: u64, address: u64, bytes: usize, flags: u32) [ptsz] => cuStreamAttachMemAsync(stream, address, bytes, flags);

    cudaMallocAsync(out: Out<u64>, bytes: usize, stream: u64) [ptsz] => cuMemAllocAsync(out, bytes, stream);
    cudaFreeAsync(address: u64, stream: u64) [ptsz] => cuMemFreeAsync(address, stream);
    cudaDeviceGetDefaultMemPool(out: Out<u64>, device: i32) => cuDeviceGetDefaultMemPool(out, device);
    cudaDeviceGetMemPool(out: Out<u64>, device: i32) => cuDeviceGetMemPool(out, device);
    cudaMallocFromPoolAsync(out: Out<u64>, bytes: usize, pool: u64, stream: u64) [ptsz] => cuMemAllocFromPoolAsync(out, bytes, pool, stream);
    cudaDeviceSetMemPool(device: i32, pool: u64) => cuDeviceSetMemPool(device, pool);
    cudaMemPoolCreate(out: Out<u64>, properties: In<PoolProperties>) => cuMemPoolCreate(out, properties);
    cudaMemPoolDestroy(pool: u64) => cuMemPoolDestroy(pool);
    cudaMemPoolGetAttribute(pool: u64, attribute: u32, out: Out<u64>) => cuMemPoolGetAttribute(pool, attribute, out);
    cudaMemPoolSetAttribute(pool: u64, attribute: u32, value: In<u64>) => cuMemPoolSetAttribute(pool, attribute, value);
    cudaMemPoolTrimTo(pool: u64, bytes: u64) => cuMemPoolTrimTo(pool, bytes);
    cudaMemPoolSetAccess(pool: u64, grants: In<Grant>, count: usize) => cuMemPoolSetAccess(pool, grants, count);
    cudaMemPoolGetAccess(out: Out<u32>, pool: u64, place: In<MemoryPlace>) => cuMemPoolGetAccess(out, pool, place);

    cudaMemset(to: u64, value: i32, bytes: usize) [ptds] => cuMemsetD8_v2(to, value as u8, bytes);
    cudaMemsetAsync(to: u64, value: i32, bytes: usize, stream: u64) [ptsz] => cuMemsetD8Async(to, value as u8, bytes, stream);
    cudaMemset2D(to: u64, pitch: usize, value: i32, width: usize, height: usize) [ptds] => cuMemsetD2D8_v2(to, pitch, value as u8, width, height);
    cudaMemset2DAsync(to: u64, pitch: usize, value: i32, width: usize, height: usize, stream: u64) [ptsz] =>
        cuMemsetD2D8Async(to, pitch, value as u8, width, height, stream);
    cudaMemset3D(to: Pitched, value: i32, extent: Extent) [ptds] =>
        each_slice(to, extent, |slice, [width, height]| cuMemsetD2D8_v2(slice, to.pitch, value as u8, width, height));
    cudaMemset3DAsync(to: Pitched, value: i32, extent: Extent, stream: u64) [ptsz] =>
        each_slice(to, extent, |slice, [width, height]| cuMemsetD2D8Async(slice, to.pitch, value as u8, width, height, stream));
}

/// Unlike the driver, the runtime gives a null pointer for no bytes.
fn allocate(out: Out<u64>, bytes: usize, call: impl FnOnce() -> Result) -> Result {
    match bytes {
        0 => Ok(out.put(0)?),
        _ => call(),
    }
}

fn allocate_rows(out: Out<u64>, pitch: Out<usize>, width: usize, height: usize) -> Result {
    pitch.put(0)?;
    allocate(out, width.min(height), || {
        cuMemAllocPitch_v2(out, pitch, width, height, 4)
    })
}

fn allocate_box(out: Out<Pitched>, Extent([width, height, depth]): Extent) -> Result {
    out.require()?;
    let (mut pitch, rows) = (0, height.saturating_mul(depth));
    let address = get(|address| allocate_rows(address, (&mut pitch).into(), width, rows))?;
    Ok(out.put(Pitched {
        address,
        pitch,
        width,
        height,
    })?)
}

fn each_slice(of: Pitched, extent: Extent, call: impl Fn(u64, [usize; 2]) -> Result) -> Result {
    let (Extent([width, height, depth]), step) = (extent, of.pitch.wrapping_mul(of.height));
    let start = |z: usize| of.address.wrapping_add(z.wrapping_mul(step) as u64);
    (0..depth).try_for_each(|z| call(start(z), [width, height]))
}

pub fn attributes(address: u64) -> Result<Attributes> {
    // `CUpointer_attribute`s: the type, the device, the two pointers, and whether it is managed.
    const ASKED: [u32; 5] = [2, 9, 3, 4, 8];
    let (mut is, mut is_managed) = (Attributes::default(), 0u32);
    let outs: [Out<u8>; 5] = [
        Out::from(&mut is.kind).cast(),
        Out::from(&mut is.device).cast(),
        Out::from(&mut is.on_device).cast(),
        Out::from(&mut is.on_host).cast(),
        Out::from(&mut is_managed).cast(),
    ];
    cuPointerGetAttributes(5, In::from(&ASKED).cast(), In::from(&outs).cast(), address)?;
    let kind = if is_managed == 0 { is.kind } else { MANAGED };
    Ok(Attributes { kind, ..is })
}

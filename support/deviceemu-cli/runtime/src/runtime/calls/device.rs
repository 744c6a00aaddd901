//! Choosing a device, and the calls on the whole of it.

use crate::runtime::context::{self, device, driver_only, in_context, primary};
use crate::runtime::driver::*;
use crate::runtime::error::{require, Result, INVALID_VALUE};
use crate::runtime::registry::release;

/// With unified addressing, every device has this flag.
const MAP_HOST: u32 = 8;
/// `cudaSharedMemBankSizeFourByte`, which every card since Kepler has.
const FOUR_BYTE_BANKS: u32 = 1;

calls! { driver_only:
    cudaDriverGetVersion(out: Out<i32>) => cuDriverGetVersion(out);
    cudaRuntimeGetVersion(out: Out<i32>) => out.put(1000 * release());
    cudaGetDriverEntryPoint(name: Text, out: Out<*const ()>, flags: u64, found: Out<u32>) [ptsz] => find_call(name, out, 1000 * release(), flags, found);
    cudaGetDriverEntryPointByVersion(name: Text, out: Out<*const ()>, version: i32, flags: u64, found: Out<u32>) [ptsz] => find_call(name, out, version, flags, found);
    cudaGetDeviceCount(out: Out<i32>) => cuDeviceGetCount(out);
    cudaGetDevice(out: Out<i32>) => out.put(device());
    cudaSetDevice(device: i32) => context::set_device(device);
    cudaInitDevice(device: i32, flags: u32, are_valid: u32) => init(device, flags, are_valid);
    // The emulated devices are all alike.
    cudaChooseDevice(out: Out<i32>, wanted: In<u8>) => wanted.get().and(out.put(0));
    cudaSetDeviceFlags(flags: u32) => set_flags(device(), flags);
    cudaGetDeviceFlags(out: Out<u32>) => out.put(flags()?);
    cudaDeviceGetAttribute(out: Out<i32>, attribute: u32, device: i32) => cuDeviceGetAttribute(out, attribute, device);
    cudaDeviceCanAccessPeer(out: Out<i32>, device: i32, peer: i32) => cuDeviceCanAccessPeer(out, device, peer);
    cudaDeviceGetP2PAttribute(out: Out<i32>, attribute: u32, device: i32, peer: i32) => cuDeviceGetP2PAttribute(out, attribute, device, peer);
    cudaDeviceGetPCIBusId(out: Out<u8>, len: i32, device: i32) => cuDeviceGetPCIBusId(out, len, device);
    cudaDeviceGetByPCIBusId(out: Out<i32>, id: Text) => cuDeviceGetByPCIBusId(out, id);
    cudaDeviceReset() => cuDevicePrimaryCtxReset_v2(device());
    cudaThreadExit() => cuDevicePrimaryCtxReset_v2(device());
}

calls! { in_context:
    cudaDeviceSynchronize() => cuCtxSynchronize();
    cudaThreadSynchronize() => cuCtxSynchronize();
    cudaDeviceSetLimit(limit: u32, value: u64) => cuCtxSetLimit(limit, value);
    cudaDeviceGetLimit(out: Out<u64>, limit: u32) => cuCtxGetLimit(out, limit);
    cudaDeviceSetCacheConfig(preference: u32) => cuCtxSetCacheConfig(preference);
    cudaDeviceGetCacheConfig(out: Out<u32>) => cuCtxGetCacheConfig(out);
    cudaThreadSetLimit(limit: u32, value: u64) => cuCtxSetLimit(limit, value);
    cudaThreadGetLimit(out: Out<u64>, limit: u32) => cuCtxGetLimit(out, limit);
    cudaThreadSetCacheConfig(preference: u32) => cuCtxSetCacheConfig(preference);
    cudaThreadGetCacheConfig(out: Out<u32>) => cuCtxGetCacheConfig(out);
    cudaDeviceSetSharedMemConfig(banks: u32) => require(banks <= 2, INVALID_VALUE);
    cudaDeviceGetSharedMemConfig(out: Out<u32>) => out.put(FOUR_BYTE_BANKS);
    cudaDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) => cuCtxGetStreamPriorityRange(least, greatest);
    cudaDeviceEnablePeerAccess(peer: i32, flags: u32) => cuCtxEnablePeerAccess(primary(peer)?, flags);
    cudaDeviceDisablePeerAccess(peer: i32) => cuCtxDisablePeerAccess(primary(peer)?);
    cudaCtxResetPersistingL2Cache() => cuCtxResetPersistingL2Cache();
    cudaProfilerStart() => cuProfilerStart();
    cudaProfilerStop() => cuProfilerStop();
}

fn set_flags(device: i32, flags: u32) -> Result {
    cuDevicePrimaryCtxSetFlags_v2(device, flags & !MAP_HOST)
}

fn flags() -> Result<u32> {
    let of_primary = |out| cuDevicePrimaryCtxGetState(device(), out, (&mut 0).into());
    Ok(get(cuCtxGetFlags).or_else(|_| get(of_primary))? | MAP_HOST)
}

fn init(device: i32, flags: u32, are_valid: u32) -> Result {
    require(are_valid <= 1, INVALID_VALUE)?;
    if are_valid == 1 {
        set_flags(device, flags)?;
    }
    primary(device).map(drop)
}

/// With no `flags`, the null stream means what it does in the program's own calls.
fn find_call(name: Text, out: Out<*const ()>, version: i32, flags: u64, found: Out<u32>) -> Result {
    let own = 1 + u64::from(PER_THREAD.get());
    cuGetProcAddress_v2(
        name,
        out,
        version,
        if flags == 0 { own } else { flags },
        found,
    )
}

//! Arrays of every shape, copies in three dimensions, and what textures and surfaces are made of.

use super::*;
use crate::textures::{linear, sampler};
use crate::volumes::{array_of, in_array, whole_copy, CUBEMAP, GATHER, LAYERED, SURFACE};
use CUmemorytype::*;

#[test]
fn arrays() {
    check(
        "arrays",
        &[
            ("shapes", shapes),
            ("volumes", volumes),
            ("rows", rows),
            ("views", views),
            ("beyond a surface", || paint(8)),
            ("misaligned in a surface", || paint(1)),
        ],
    );
}

const BYTE: CUarray_format = CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8;

unsafe fn shapes() {
    start();
    for size in [
        [0, 0, 0],
        [4, 0, 0],
        [4, 4, 0],
        [4, 0, 6],
        [4, 4, 6],
        [4, 2, 6],
        [4, 4, 12],
        [4, 4, 5],
        [2, 2, 4096],
        [20000, 1, 1],
        [200_000, 0, 0],
    ] {
        let kinds = [
            0,
            LAYERED,
            SURFACE,
            CUBEMAP,
            CUBEMAP | LAYERED,
            GATHER,
            1 << 20,
        ];
        say(
            &format!("{size:?}"),
            kinds.map(|flags| array_of(size, BYTE, 1, flags).err()),
        );
    }
    say("three channels", array_of([4; 3], BYTE, 3, 0).err());
    for (size, flags) in [
        ([4, 0, 0], SURFACE),
        ([4, 3, 0], 0),
        ([4, 0, 2], LAYERED),
        ([4, 3, 2], 0),
    ] {
        let array = array_of(size, BYTE, 2, flags).unwrap();
        let shape = tried(|shape| cuArray3DGetDescriptor_v2(shape, array));
        say(&format!("{size:?} described"), shape);
        say(
            &format!("{size:?} described as flat"),
            tried(|shape| cuArrayGetDescriptor_v2(shape, array)),
        );
    }
}

/// A box of 4 by 2 by 2 bytes goes from the host through padded device memory and an array, and back.
unsafe fn volumes() {
    start();
    let mut host: [u8; 96] = std::array::from_fn(|i| i as u8);
    let (array, padded) = (array_of([4, 3, 4], BYTE, 2, 0).unwrap(), buffer(16 * 5 * 3));
    let whole = whole_copy(host.as_mut_ptr().cast(), array, [8, 3, 4]);
    say("whole", cuMemcpy3D_v2(&whole));

    let mut up = CUDA_MEMCPY3D {
        WidthInBytes: 4,
        Height: 2,
        Depth: 2,
        ..whole
    };
    (up.srcXInBytes, up.srcY, up.srcZ) = (3, 1, 2);
    (up.dstMemoryType, up.dstDevice, up.dstPitch, up.dstHeight) =
        (CU_MEMORYTYPE_DEVICE, padded, 16, 5);
    (up.dstY, up.dstZ) = (2, 1);
    say(
        "up",
        (
            cuMemcpy3DAsync_v2(&up, null_mut()),
            read::<[u32; 60]>(padded),
        ),
    );

    let mut across = CUDA_MEMCPY3D {
        dstMemoryType: CU_MEMORYTYPE_ARRAY,
        ..up
    };
    (
        across.srcMemoryType,
        across.srcDevice,
        across.srcPitch,
        across.srcHeight,
    ) = (CU_MEMORYTYPE_DEVICE, padded, 16, 5);
    (across.srcXInBytes, across.srcY, across.srcZ) = (0, 2, 1);
    (across.dstXInBytes, across.dstY, across.dstZ) = (2, 1, 0);
    say("across", cuMemcpy3D_v2(&across));

    let mut down = CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_ARRAY,
        srcArray: array,
        ..whole
    };
    (
        down.dstMemoryType,
        down.dstHost,
        down.dstPitch,
        down.dstHeight,
    ) = (CU_MEMORYTYPE_HOST, host.as_mut_ptr().cast(), 8, 3);
    say("down", (cuMemcpy3D_v2(&down), host));

    let case = |name, mut copy: CUDA_MEMCPY3D, change: fn(&mut CUDA_MEMCPY3D)| {
        change(&mut copy);
        say(name, cuMemcpy3D_v2(&copy));
    };
    case("past the array's right", across, |copy| {
        copy.dstXInBytes = 6
    });
    case("past its bottom", across, |copy| copy.dstY = 2);
    case("past its back", across, |copy| copy.dstZ = 3);
    case("half a texel in", across, |copy| copy.dstXInBytes = 1);
    case("half a texel wide", across, |copy| copy.WidthInBytes = 3);
    case("no depth", across, |copy| copy.Depth = 0);
    case("narrow pitch", up, |copy| copy.dstPitch = 2);
    case("short slices", up, |copy| copy.dstHeight = 1);
    case("past a slice", up, |copy| copy.dstY = 4);
    case("past a row", up, |copy| copy.dstXInBytes = 14);
    case("no slice height", up, |copy| {
        (copy.dstHeight, copy.dstY) = (0, 0)
    });
    case("no slice height, flat", up, |copy| {
        (copy.dstHeight, copy.dstY, copy.dstZ, copy.Depth) = (0, 0, 0, 1)
    });
    say("what those left", read::<[u32; 60]>(padded));
    case("no pitch", up, |copy| copy.dstPitch = 0);
    case("past one row", up, |copy| {
        (copy.dstXInBytes, copy.Height, copy.Depth) = (14, 1, 1)
    });
    case("past a row, flat", up, |copy| {
        (copy.dstXInBytes, copy.Depth) = (14, 1)
    });
    case("past a slice, flat", up, |copy| {
        (copy.dstY, copy.Depth) = (4, 1)
    });
    case("no slice height, lower", up, |copy| copy.dstHeight = 0);
    say("what all left", read::<[u32; 60]>(padded));
    case("past the memory", up, |copy| copy.dstZ = 2);
}

unsafe fn rows() {
    start();
    let [first, second] = [(); 2].map(|()| array_of([8, 0, 0], BYTE, 1, 0).unwrap());
    let (mut host, cells) = ([1u8, 2, 3, 4, 5, 6, 7, 8], buffer(8));
    let bytes = host.as_mut_ptr().cast::<c_void>();
    let codes = [
        cuMemcpyHtoA_v2(first, 0, bytes, 8),
        cuMemcpyDtoA_v2(second, 0, cells, 8),
        cuMemcpyAtoA_v2(second, 1, first, 4, 3),
        cuMemcpyHtoAAsync_v2(second, 6, bytes, 2, null_mut()),
        cuMemcpyAtoD_v2(cells, second, 1, 7),
        cuMemcpyAtoH_v2(bytes, second, 0, 8),
    ];
    say("round", (codes, host, read::<[u8; 8]>(cells)));
    say(
        "past the end",
        [
            cuMemcpyHtoA_v2(first, 1, bytes, 8),
            cuMemcpyAtoH_v2(bytes, first, 8, 1),
        ],
    );
    let flat = array_of([4, 2, 0], BYTE, 1, 0).unwrap();
    say(
        "two dimensions",
        [(0, 4), (0, 8), (4, 4)].map(|(at, len)| cuMemcpyHtoA_v2(flat, at, bytes, len)),
    );
}

unsafe fn views() {
    start();
    let [plain, writable] = [0, SURFACE].map(|flags| array_of([4, 4, 0], BYTE, 1, flags).unwrap());
    let surface = |resource| tried(|surface| cuSurfObjectCreate(surface, &resource));
    say("surface, no flag", surface(in_array(plain)).err());
    say(
        "surface, linear",
        surface(linear(buffer(64), BYTE, 1, 64)).err(),
    );
    let surface = surface(in_array(writable)).unwrap();
    let resource = made(|resource| cuSurfObjectGetResourceDesc(resource, surface));
    say(
        "surface",
        (
            resource.resType,
            resource.res.array.hArray == writable,
            cuSurfObjectDestroy(surface),
        ),
    );

    let given = sampler(
        CUaddress_mode::CU_TR_ADDRESS_MODE_MIRROR,
        CUfilter_mode::CU_TR_FILTER_MODE_LINEAR,
        2,
    );
    let texture =
        made(|texture| cuTexObjectCreate(texture, &in_array(plain), &given, std::ptr::null()));
    let resource = made(|resource| cuTexObjectGetResourceDesc(resource, texture));
    let kept = made(|kept| cuTexObjectGetTextureDesc(kept, texture));
    say(
        "texture",
        (
            resource.res.array.hArray == plain,
            kept.addressMode,
            kept.filterMode,
            kept.flags,
        ),
    );
}

/// Each of 64 threads stores an integer `step` bytes after the last, in a surface that has 64.
fn paint(step: u64) {
    start();
    let module = Module::load(include_str!("../../kernels/surfaces.ptx")).unwrap();
    let array = array_of([64, 0, 0], BYTE, 4, SURFACE).unwrap();
    // SAFETY: the kernel faults on the device, and is given no host memory.
    unsafe {
        let surface = made(|surface| cuSurfObjectCreate(surface, &in_array(array)));
        let paint = module.function("paint").unwrap();
        launch_as(paint, [1; 3], [64, 1, 1], 0, null_mut(), &[surface, step]);
        say("cuCtxSynchronize", cuCtxSynchronize());
    }
}

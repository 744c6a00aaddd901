//! Cooperative launches, `cuLaunchKernelEx`, linking, the heap, and launches from a kernel.

use std::ffi::CString;

use super::*;
use CUjitInputType::*;
use CUlimit::*;

const LAUNCHES: &str = include_str!("../../kernels/launches.ptx");
const USER: &str = include_str!("../../kernels/link_user.ptx");
const LIBRARY: &str = include_str!("../../kernels/link_library.ptx");

#[test]
fn launches() {
    check(
        "launches",
        &[
            ("cooperative", cooperative),
            ("attributes", attributes),
            ("linking", linking),
            ("heap", heap),
            ("a larger heap", larger_heap),
            ("children", children),
            ("the device runtime", device_runtime),
        ],
    );
}

/// A GPU needs the device runtime's library too, which is looked for under `CUDA_HOME`.
unsafe fn link(texts: &[&str]) -> Result<Module, CUresult> {
    let state = made(|state| cuLinkCreate_v2(0, null_mut(), null_mut(), state));
    let check = |code: CUresult| code.result().map_err(|error| error.0);
    for &text in texts {
        let text = CString::new(text).unwrap();
        let (data, len) = (text.as_ptr().cast_mut().cast(), text.count_bytes() + 1);
        check(cuLinkAddData_v2(
            state,
            CU_JIT_INPUT_PTX,
            data,
            len,
            std::ptr::null(),
            0,
            null_mut(),
            null_mut(),
        ))?;
    }
    if crate::record::destination().is_some() {
        let toolkit = std::env::var("CUDA_HOME").unwrap_or("/usr/local/cuda".into());
        let path = CString::new(toolkit + "/lib64/libcudadevrt.a").unwrap();
        check(cuLinkAddFile_v2(
            state,
            CU_JIT_INPUT_LIBRARY,
            path.as_ptr(),
            0,
            null_mut(),
            null_mut(),
        ))?;
    }
    let mut image = null_mut();
    check(cuLinkComplete(state, &mut image, &mut 0))?;
    let module = Module(made(|module| cuModuleLoadData(module, image)));
    check(cuLinkDestroy(state)).map(|()| module)
}

/// Starts, and gives a way to find the kernels of `launches.cu`.
unsafe fn kernels() -> impl Fn(&str) -> CUfunction {
    start();
    let module = link(&[LAUNCHES]).unwrap();
    move |name| module.function(name).unwrap()
}

/// Runs one thread with a buffer of zeros as its first argument, and reads that back.
unsafe fn result_of<T>(kernel: CUfunction, more: &[u64]) -> T {
    let out = buffer(size_of::<T>());
    launch(kernel, null_mut(), &[&[out], more].concat())
        .result()
        .unwrap();
    read(out)
}

unsafe fn cooperative() {
    use CUdevice_attribute::*;
    let (kernel, mut out) = (kernels()("has_workspace"), buffer(4));
    let attribute = |which| made(|value| cuDeviceGetAttribute(value, which, 0));
    say(
        "the attribute",
        attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH),
    );
    say(
        "a plain launch has a workspace",
        result_of::<i32>(kernel, &[]),
    );
    let mut arguments = [(&raw mut out).cast()];
    let mut launch = |blocks: i32, threads: i32| {
        cuLaunchCooperativeKernel(
            kernel,
            blocks as u32,
            1,
            1,
            threads as u32,
            1,
            1,
            0,
            null_mut(),
            arguments.as_mut_ptr(),
        )
    };
    say("one block", (launch(1, 1), read::<i32>(out)));
    for threads in [32, 1024] {
        let each =
            made(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, 0));
        let most = each * attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        say(
            &format!("the most blocks of {threads}, and one more"),
            [most, most + 1].map(|blocks| launch(blocks, threads)),
        );
    }
    say("no blocks", launch(0, 1));
    say("too many threads", launch(1, 1025));
    say("afterwards", cuCtxSynchronize());
}

unsafe fn attributes() {
    let (kernel, event) = (
        kernels()("has_workspace"),
        made(|event| cuEventCreate(event, 2)),
    );
    for (name, blocks, id, value) in [
        ("ignored", 2, 0, [7, 0]),
        ("cooperative", 2, 2, [1, 0]),
        ("not cooperative", 2, 2, [0, 0]),
        ("cooperative and too large", 1 << 20, 2, [1, 0]),
        ("clusters of one block", 2, 4, [1 << 32 | 1, 1]),
        ("may overlap", 2, 6, [1, 0]),
        ("an early event", 2, 7, [event as u64, 0]),
        ("a priority", 2, 8, [u32::MAX.into(), 0]),
        ("a domain", 2, 10, [0, 0]),
        ("unknown", 2, 99, [0, 0]),
    ] {
        let (mut out, mut attribute) = (buffer(4), [id, value[0], value[1], 0, 0, 0, 0, 0, 0u64]);
        let config = CUlaunchConfig {
            gridDimX: blocks,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: 1,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: 0,
            hStream: null_mut(),
            attrs: attribute.as_mut_ptr().cast(),
            numAttrs: 1,
        };
        let code = cuLaunchKernelEx(
            &config,
            kernel,
            [(&raw mut out).cast()].as_mut_ptr(),
            null_mut(),
        );
        // A card leaves the workspace of an earlier launch in place, so only its presence tells.
        say(
            name,
            (code, (name == "cooperative").then(|| read::<i32>(out))),
        );
    }
    say(
        "no configuration",
        cuLaunchKernelEx(std::ptr::null(), kernel, null_mut(), null_mut()),
    );
}

unsafe fn linking() {
    start();
    for (name, texts) in [
        ("user first", [USER, LIBRARY]),
        ("library first", [LIBRARY, USER]),
    ] {
        let (module, out) = (link(&texts).unwrap(), buffer(24));
        launch_as(
            module.function("use").unwrap(),
            [1; 3],
            [1; 3],
            4,
            null_mut(),
            &[out],
        );
        say(name, (cuCtxSynchronize(), read::<[i32; 6]>(out)));
        let counter = made(|p| cuModuleGetGlobal_v2(p, null_mut(), module.0, c"counter".as_ptr()));
        say(&format!("{name}, the counter"), read::<i32>(counter));
    }
    // A driver has no code of its own for these, and gives `CUDA_ERROR_UNKNOWN` or the like.
    say("an undefined name fails", link(&[USER]).is_err());
    say(
        "a name that is defined twice fails",
        link(&[USER, LIBRARY, LIBRARY]).is_err(),
    );
    say(
        "bad PTX",
        link(&[&LIBRARY.replace("ret;", "ret")]).map(drop),
    );
    let state = made(|state| cuLinkCreate_v2(0, null_mut(), null_mut(), state));
    let missing = c"no-such-file.ptx".as_ptr();
    say(
        "a missing file",
        cuLinkAddFile_v2(state, CU_JIT_INPUT_PTX, missing, 0, null_mut(), null_mut()),
    );
    say("destroy null", cuLinkDestroy(null_mut()));
}

unsafe fn heap() {
    let (kernel, cell, out) = (kernels(), buffer(8), buffer(4));
    let run = |name, words: &[u64]| launch(kernel(name), null_mut(), words).result().unwrap();
    for bytes in [0, 1, 7 << 20, 8 << 20, 1 << 40, 6 << 20] {
        run("allocate", &[cell, bytes]);
        let address = read::<u64>(cell);
        say(&format!("{bytes} bytes"), (address != 0, address % 16));
        run("release", &[cell]);
    }
    run("allocate", &[cell, 4]);
    run("put", &[cell, 42]);
    run("get", &[cell, out]);
    say("it lasts from launch to launch", read::<i32>(out));
    say(
        "the host reads it",
        cuMemcpyDtoH_v2([0u8; 4].as_mut_ptr().cast(), read(cell), 4),
    );
    say("the host frees it", cuMemFree_v2(read(cell)));
    say(
        "a new size, too late",
        cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 32 << 20),
    );
}

unsafe fn larger_heap() {
    let allocate = kernels()("allocate");
    say("set", cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 64 << 20));
    say(
        "40 MiB, twice",
        [(); 2].map(|()| result_of::<u64>(allocate, &[40 << 20]) != 0),
    );
}

unsafe fn children() {
    let kernel = kernels();
    say("their order", result_of::<i32>(kernel("in_order"), &[]));
    say("their arguments", result_of::<i64>(kernel("pass"), &[]));
    say(
        "a launch by hand",
        result_of::<[i32; 2]>(kernel("by_hand"), &[]),
    );
    say("the deepest", result_of::<[i32; 2]>(kernel("nest"), &[0]));
    let many = |times| result_of::<[i32; 2]>(kernel("launch_in_a_loop"), &[times]);
    say("2000 and 3000 in a loop", [many(2000), many(3000)]);
    say(
        "a higher limit",
        cuCtxSetLimit(CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 4096),
    );
    say(
        "the deepest then",
        result_of::<[i32; 2]>(kernel("nest"), &[0]),
    );
}

unsafe fn device_runtime() {
    result_of::<[u32; 2]>(kernels()("errors"), &[]);
    say("afterwards", cuCtxSynchronize());
}

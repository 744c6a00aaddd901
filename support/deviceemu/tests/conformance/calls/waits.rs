//! Which calls wait for earlier work, and which work follows another context's.

use super::*;

#[test]
fn waits() {
    check(
        "waits",
        &[
            ("copies", copies),
            ("frees", frees),
            ("streams", streams),
            ("two contexts", two_contexts),
            ("per thread", per_thread),
            ("launch blocking", launch_blocking),
            ("at exit", at_exit),
        ],
    );
}

/// Says what `call` returns, and whether a slow kernel on `stream` had ended by then.
unsafe fn after_slow(name: &str, stream: CUstream, call: &dyn Fn() -> CUresult) {
    let (slow, flag) = (add_slowly(), pinned());
    launch(slow, stream, &[flag as u64, 1]).result().unwrap();
    say(name, (call(), flag.cast::<i32>().read_volatile() == 1));
    cuCtxSynchronize().result().unwrap();
}

unsafe fn copies() {
    start();
    let (a, b, p, q, stream) = (buffer(16), buffer(16), pinned(), pinned(), free_stream());
    let host = Box::into_raw(Box::new([0; 8])).cast::<c_void>();
    let plain = |name, call: &dyn Fn() -> CUresult| after_slow(name, null_mut(), call);
    plain("up, pageable", &|| cuMemcpyHtoD_v2(a, host, 4));
    plain("up, pinned", &|| cuMemcpyHtoD_v2(a, p, 4));
    plain("down, pinned", &|| cuMemcpyDtoH_v2(p, a, 4));
    plain("down, nothing", &|| cuMemcpyDtoH_v2(host, a, 0));
    plain("across", &|| cuMemcpyDtoD_v2(a, b, 4));
    plain("across, untyped", &|| cuMemcpy(a, b, 4));
    plain("across, from pinned", &|| cuMemcpyDtoD_v2(a, p as u64, 4));
    plain("memset", &|| cuMemsetD8_v2(a, 0, 4));
    plain("memset, pinned", &|| cuMemsetD8_v2(p as u64, 0, 4));

    let ends = [
        ("device", a, b),
        ("pinned", p as u64, q as u64),
        ("pageable", host as u64, host as u64 + 16),
    ];
    for (to_name, to, _) in ends {
        for (from_name, _, from) in ends {
            let name = format!("async, {from_name} to {to_name}");
            after_slow(&name, stream, &|| cuMemcpyAsync(to, from, 4, stream));
        }
    }
    after_slow("async memset, pinned", stream, &|| {
        cuMemsetD8Async(p as u64, 0, 4, stream)
    });
}

unsafe fn frees() {
    let context = start();
    let (stream, plain, host) = (free_stream(), buffer(4), pinned());
    let [pooled, second, third] = [(); 3].map(|()| made(|p| cuMemAllocAsync(p, 64, stream)));
    let registered = vec![0u8; 8192].leak().as_mut_ptr().cast();
    cuMemHostRegister_v2(registered, 8192, 0);
    let module = Module::load(PTX).unwrap().0;
    let case = |name, call: &dyn Fn() -> CUresult| after_slow(name, stream, call);
    case("cuMemFree", &|| cuMemFree_v2(plain));
    case("cuMemFree of null", &|| cuMemFree_v2(0));
    case("cuMemFree of a pool's", &|| cuMemFree_v2(pooled));
    case("cuMemFreeHost", &|| cuMemFreeHost(host));
    case("cuMemHostUnregister", &|| cuMemHostUnregister(registered));
    case("cuModuleUnload", &|| cuModuleUnload(module));
    case("a larger stack", &|| {
        cuCtxSetLimit(CUlimit::CU_LIMIT_STACK_SIZE, 2048)
    });
    say(
        "cuMemFreeAsync with no context",
        on_another_thread(null_mut(), &|| cuMemFreeAsync(second, null_mut())),
    );

    let other = made(|c| cuCtxCreate_v2(c, 0, 0));
    let theirs = made(|p| cuMemAllocAsync(p, 64, null_mut()));
    say(
        "cuMemFreeAsync in another context",
        (cuMemFreeAsync(third, null_mut()), cuCtxSynchronize()),
    );
    cuCtxDestroy_v2(other);
    cuCtxSetCurrent(context);
    say("a pool's memory outlives its context", cuMemFree_v2(theirs));
}

unsafe fn streams() {
    start();
    let (blocking, free, legacy) = (made(|s| cuStreamCreate(s, 0)), free_stream(), null_mut());
    let (own, event) = (
        std::ptr::without_provenance_mut(2),
        made(|e| cuEventCreate(e, 2)),
    );
    cuStreamSynchronize(own);
    for (name, busy, asked) in [
        ("default for blocking", blocking, legacy),
        ("default for non-blocking", free, legacy),
        ("blocking for default", legacy, blocking),
        ("per-thread for default", legacy, own),
    ] {
        after_slow(&format!("{name}, synchronise"), busy, &|| {
            cuStreamSynchronize(asked)
        });
        after_slow(&format!("{name}, query"), busy, &|| cuStreamQuery(asked));
        after_slow(&format!("{name}, event"), busy, &|| {
            cuEventRecord(event, asked);
            cuEventSynchronize(event)
        });
    }
}

unsafe fn two_contexts() {
    let (first, slow) = (start(), add_slowly());
    let began = made(|e| cuEventCreate(e, 0));
    cuEventRecord(began, null_mut());
    let second = made(|c| cuCtxCreate_v2(c, 0, 0));
    let (to, ended) = (buffer(4), made(|e| cuEventCreate(e, 0)));
    cuEventRecord(ended, null_mut());
    cuEventSynchronize(began);
    cuEventSynchronize(ended);
    say("elapsed", cuEventElapsedTime(&mut 0.0, began, ended));

    // Each case reads, in the second context, what a slow kernel writes in the first.
    let case = |name, copy: &dyn Fn(u64) -> CUresult| {
        cuCtxSetCurrent(first);
        let from = buffer(4);
        launch(slow, null_mut(), &[from, 5]);
        cuCtxSetCurrent(second);
        say(name, (copy(from), read::<i32>(to), cuMemsetD8_v2(to, 0, 4)));
    };
    case("peer copy", &|from| {
        cuMemcpyPeer(to, second, from, first, 4)
    });
    case("async peer copy", &|from| {
        cuMemcpyPeerAsync(to, second, from, first, 4, null_mut())
    });
    case("copy", &|from| cuMemcpyDtoD_v2(to, from, 4));
    case("download", &|from| cuMemsetD32_v2(to, read::<u32>(from), 1));

    let synchronize: unsafe extern "C" fn(CUcontext) -> CUresult = exported("cuCtxSynchronize_v2");
    cuCtxSetCurrent(first);
    for (name, context) in [("first", first), ("second", second), ("null", null_mut())] {
        after_slow(&format!("synchronise {name}"), null_mut(), &|| {
            synchronize(context)
        });
    }
}

unsafe fn per_thread() {
    start();
    let synchronize: unsafe extern "C" fn(CUstream) -> CUresult =
        exported("cuStreamSynchronize_ptsz");
    let [legacy, own] = [1, 2].map(std::ptr::without_provenance_mut);
    cuStreamSynchronize(own);
    after_slow("null is the thread's own", own, &|| synchronize(null_mut()));
    after_slow("and not legacy", legacy, &|| synchronize(null_mut()));
    after_slow("which has a handle", legacy, &|| synchronize(legacy));
}

unsafe fn launch_blocking() {
    std::env::set_var("CUDA_LAUNCH_BLOCKING", "1");
    start();
    after_slow("a launch", free_stream(), &|| CUresult::CUDA_SUCCESS);
}

unsafe fn at_exit() {
    extern "C" fn handler() {
        // SAFETY: see the top of `mod.rs`.
        unsafe {
            say("still current", !made(|c| cuCtxGetCurrent(c)).is_null());
            let cell = buffer(4);
            launch_as(
                kernel("geometry"),
                [4, 1, 1],
                [1; 3],
                0,
                null_mut(),
                &[buffer(8)],
            );
            launch(kernel("store"), null_mut(), &[cell]);
            say("a launch", read::<i32>(cell));
        }
    }
    start();
    libc::atexit(handler);
    // On Windows, Rust's own `exit` would not call it.
    #[cfg(windows)]
    libc::exit(0);
}

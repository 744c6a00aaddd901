//! Callbacks, a stream's attributes, a kernel's name and parameters, and a device's place on its bus.

use super::capture::{begin, end};
use super::*;
use std::ffi::{c_char, CString};

#[test]
fn small() {
    check(
        "small",
        &[
            ("callbacks", callbacks),
            ("hints", hints),
            ("names", names),
            ("modes", modes),
        ],
    );
}

unsafe fn callbacks() {
    unsafe extern "C" fn note(stream: CUstream, code: CUresult, seen: *mut c_void) {
        *seen.cast() = Some((stream, code));
    }
    start();
    let stream = free_stream();
    let case = |name, stream, flags| {
        let mut seen: Option<(CUstream, CUresult)> = None;
        let code = cuStreamAddCallback(stream, Some(note), (&raw mut seen).cast(), flags);
        cuStreamSynchronize(stream);
        say(
            name,
            (code, seen.map(|(told, code)| (told == stream, code))),
        );
    };
    case("a stream", stream, 0);
    case("the default stream", null_mut(), 0);
    case("flags", stream, 1);
    say("null", cuStreamAddCallback(stream, None, null_mut(), 0));
    begin(stream);
    say(
        "captured",
        (
            cuStreamAddCallback(stream, Some(note), null_mut(), 0),
            end(stream),
        ),
    );

    let mut seen: Option<(CUstream, CUresult)> = None;
    let (slow, cell, trap) = (add_slowly(), buffer(4), kernel("trap"));
    launch(slow, stream, &[cell, 0]);
    launch(trap, stream, &[]);
    let code = cuStreamAddCallback(stream, Some(note), (&raw mut seen).cast(), 0);
    cuStreamSynchronize(stream);
    // A failed wait may return before the callback has run.
    for _ in 0..500 {
        if (&raw const seen).read_volatile().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
    say(
        "after a fault",
        (
            code,
            (&raw const seen).read_volatile().map(|(_, code)| code),
        ),
    );
}

unsafe fn hints() {
    type Call = unsafe extern "C" fn(CUstream, u32, *mut [i32; 16]) -> CUresult;
    start();
    let (get, set): (Call, Call) = (
        exported("cuStreamGetAttribute"),
        exported("cuStreamSetAttribute"),
    );
    let (stream, other) = (free_stream(), free_stream());
    let first = |stream, id| tried(|value| get(stream, id, value)).map(|value| value[0]);
    for id in [1, 2, 3, 8, 9, 10, 99] {
        say(&format!("at first, {id}"), first(stream, id));
    }
    for (id, value) in [(3, 9), (3, 2), (8, -99), (8, -2), (10, 1), (2, 1)] {
        let mut union = [0; 16];
        union[0] = value;
        say(
            &format!("set {id} to {value}"),
            (set(stream, id, &mut union), first(stream, id)),
        );
    }
    say("priority", tried(|p| cuStreamGetPriority(stream, p)));
    say(
        "copied",
        (
            cuStreamCopyAttributes(other, stream),
            first(other, 3),
            first(other, 8),
        ),
    );
    let id = |stream| made(|id| cuStreamGetId(stream, id));
    say(
        "ids",
        (
            id(stream) == id(stream),
            id(stream) == id(other),
            id(stream) == id(null_mut()),
        ),
    );
    say("reset the cache", cuCtxResetPersistingL2Cache());
}

unsafe fn names() {
    start();
    let digit = kernel("digit");
    let name: unsafe extern "C" fn(*mut *const c_char, CUfunction) -> CUresult =
        exported("cuFuncGetName");
    let parameter: unsafe extern "C" fn(CUfunction, usize, *mut usize, *mut usize) -> CUresult =
        exported("cuFuncGetParamInfo");
    say("name", device::c_text(made(|text| name(text, digit))));
    for index in 0..3 {
        let found = tried(|both: *mut [usize; 2]| {
            parameter(digit, index, both.cast(), both.cast::<usize>().add(1))
        });
        say(&format!("parameter {index}"), found);
    }

    let mut id = [0; 32];
    say(
        "bus id, no room",
        cuDeviceGetPCIBusId(id.as_mut_ptr(), 5, 0),
    );
    say(
        "bus id, no device",
        cuDeviceGetPCIBusId(id.as_mut_ptr(), 32, 99),
    );
    say("bus id", cuDeviceGetPCIBusId(id.as_mut_ptr(), 13, 0));
    let id = device::c_text(id.as_ptr());
    for (name, id) in [
        ("whole", &id[..]),
        ("no function", &id[..10]),
        ("unknown", "0000:EE:07.0"),
        ("words", "the first"),
    ] {
        let id = CString::new(id).unwrap();
        say(
            &format!("by bus id, {name}"),
            tried(|device| cuDeviceGetByPCIBusId(device, id.as_ptr())),
        );
    }
    let rank = CUdevice_P2PAttribute::CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED;
    say(
        "links",
        [0, 99].map(|peer| tried(|value| cuDeviceGetP2PAttribute(value, rank, 0, peer))),
    );

    let cells = buffer(16);
    say(
        "memset",
        (cuMemsetD2D16_v2(cells, 8, 7, 3, 2), read::<[u16; 8]>(cells)),
    );
    say(
        "memset, odd",
        cuMemsetD2D16Async(cells + 1, 8, 7, 1, 1, null_mut()),
    );
}

/// A thread's own mode says which captures keep it from allocating.
unsafe fn modes() {
    let context = start();
    let exchange: unsafe extern "C" fn(*mut u32) -> CUresult =
        exported("cuThreadExchangeStreamCaptureMode");
    let stream = free_stream();
    say("bad", exchange(&mut 3));
    for (mode, elsewhere) in [
        (0, false),
        (1, false),
        (2, false),
        (0, true),
        (1, true),
        (2, true),
    ] {
        let allocate = || {
            let mut own = mode;
            exchange(&mut own);
            let (before, code) = (own, cuMemAlloc_v2(&mut 0, 4));
            exchange(&mut own);
            (before, own, code)
        };
        begin(stream);
        let answer = if elsewhere {
            on_another_thread(context, &allocate)
        } else {
            allocate()
        };
        say(
            &format!("{mode}, elsewhere: {elsewhere}"),
            (answer, end(stream)),
        );
    }
}

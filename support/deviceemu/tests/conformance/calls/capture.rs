//! Capturing a stream, what is not allowed meanwhile, and launching the graph.

use super::*;
use CUstreamCaptureMode::*;

#[test]
fn capture() {
    check(
        "capture",
        &[
            ("forbidden", forbidden),
            ("events", events),
            ("ending", ending),
            ("graphs", graphs),
        ],
    );
}

pub unsafe fn begin(stream: CUstream) {
    let mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    cuStreamBeginCapture_v2(stream, mode).result().unwrap();
}

pub unsafe fn end(stream: CUstream) -> CUresult {
    cuStreamEndCapture(stream, &mut null_mut())
}

pub unsafe fn graph_of(stream: CUstream, calls: &dyn Fn() -> CUresult) -> CUgraphExec {
    begin(stream);
    calls().result().unwrap();
    let graph = made(|g| cuStreamEndCapture(stream, g));
    made(|e| cuGraphInstantiateWithFlags(e, graph, 0))
}

pub unsafe fn recorded(stream: CUstream) -> CUevent {
    let event = made(|e| cuEventCreate(e, 0));
    cuEventRecord(event, stream).result().unwrap();
    event
}

pub unsafe fn status(stream: CUstream) -> Result<CUstreamCaptureStatus, CUresult> {
    let mut status = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
    let code = cuStreamIsCapturing(stream, &mut status);
    code.result().map(|()| status).map_err(|error| error.0)
}

/// Each answer is the call's code, and that of ending the capture.
unsafe fn forbidden() {
    let context = start();
    let (cell, other, nothing) = (buffer(4), free_stream(), kernel("nothing"));
    let earlier = recorded(other);
    launch(nothing, other, &[]);
    // Each call is given an allocation, which it may free.
    let calls: [(&str, &dyn Fn(u64) -> CUresult); 12] = [
        ("allocate", &|_| cuMemAlloc_v2(&mut 0, 4)),
        ("allocate async", &|_| cuMemAllocAsync(&mut 0, 4, other)),
        ("pin", &|_| cuMemHostAlloc(&mut null_mut(), 4, 0)),
        ("free", &|spare| cuMemFree_v2(spare)),
        ("synchronise the context", &|_| cuCtxSynchronize()),
        ("synchronise a stream", &|_| cuStreamSynchronize(other)),
        ("synchronise default", &|_| cuStreamSynchronize(null_mut())),
        ("query an event", &|_| cuEventQuery(earlier)),
        ("launch elsewhere", &|_| launch(nothing, other, &[])),
        ("launch on default", &|_| launch(nothing, null_mut(), &[])),
        ("memset", &|_| cuMemsetD8_v2(cell, 0, 4)),
        ("default's status", &|_| {
            status(null_mut()).err().unwrap_or(CUresult::CUDA_SUCCESS)
        }),
    ];
    for (how, mode, flags, elsewhere) in [
        ("global", CU_STREAM_CAPTURE_MODE_GLOBAL, 1, false),
        ("global, blocking", CU_STREAM_CAPTURE_MODE_GLOBAL, 0, false),
        ("global, a thread", CU_STREAM_CAPTURE_MODE_GLOBAL, 1, true),
        ("local", CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1, false),
        (
            "local, a thread",
            CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
            1,
            true,
        ),
        ("relaxed", CU_STREAM_CAPTURE_MODE_RELAXED, 1, false),
    ] {
        for (name, call) in calls {
            let (stream, spare) = (made(|s| cuStreamCreate(s, flags)), buffer(4));
            cuStreamBeginCapture_v2(stream, mode);
            let code = match elsewhere {
                true => on_another_thread(context, &|| call(spare)),
                false => call(spare),
            };
            say(&format!("{how}: {name}"), (code, end(stream)));
        }
    }
}

unsafe fn events() {
    start();
    let stream = free_stream();
    let (earlier, fresh) = (recorded(stream), made(|e| cuEventCreate(e, 0)));
    cuCtxSynchronize();
    let case = |name, call: &dyn Fn() -> CUresult| {
        begin(stream);
        say(name, (call(), end(stream)));
    };
    case("wait, earlier", &|| cuStreamWaitEvent(stream, earlier, 0));
    case("wait, external", &|| cuStreamWaitEvent(stream, earlier, 1));
    case("wait, unrecorded", &|| cuStreamWaitEvent(stream, fresh, 0));
    case("wait, its own", &|| {
        cuStreamWaitEvent(stream, recorded(stream), 0)
    });
    case("default waits", &|| {
        cuStreamWaitEvent(null_mut(), recorded(stream), 0)
    });
    case("query", &|| cuEventQuery(recorded(stream)));
    case("synchronise", &|| cuEventSynchronize(recorded(stream)));
    case("time", &|| {
        cuEventElapsedTime(&mut 0.0, recorded(stream), recorded(stream))
    });

    case("record", &|| cuEventRecord(fresh, stream));
    say("afterwards, wait", cuStreamWaitEvent(stream, fresh, 0));
    say("afterwards, query", cuEventQuery(fresh));
    say("afterwards, synchronise", cuEventSynchronize(fresh));
    say(
        "afterwards, time",
        cuEventElapsedTime(&mut 0.0, fresh, fresh),
    );
    case("in the next capture", &|| {
        cuStreamWaitEvent(stream, fresh, 0)
    });
    cuEventRecord(fresh, stream);
    say("recorded again", cuEventSynchronize(fresh));
    say(
        "external wait, outside",
        cuStreamWaitEvent(stream, fresh, 1),
    );
    say(
        "record with flags, outside",
        [0, 1, 2].map(|flags| cuEventRecordWithFlags(fresh, stream, flags)),
    );
}

unsafe fn ending() {
    let context = start();
    let (stream, cell, nothing) = (free_stream(), buffer(4), kernel("nothing"));
    let begin_as: unsafe extern "C" fn(CUstream, u32) -> CUresult =
        exported("cuStreamBeginCapture_v2");
    say("bad mode", begin_as(stream, 9));
    say("the default stream", begin_as(null_mut(), 0));
    say("never begun", end(stream));
    begin(stream);
    say("begun twice", (begin_as(stream, 0), end(stream)));
    begin(stream);
    say(
        "into null",
        (cuStreamEndCapture(stream, null_mut()), status(stream)),
    );
    for mode in 0..3 {
        begin_as(stream, mode);
        let code = on_another_thread(context, &|| end(stream));
        say(
            &format!("by another thread, {mode}"),
            (code, status(stream)),
        );
    }

    begin(stream);
    say(
        "a bad launch",
        launch_as(nothing, [1; 3], [2000, 1, 1], 0, stream, &[]),
    );
    say("spoiled", status(stream));
    say("spoiled, launch", launch(nothing, stream, &[]));
    say("spoiled, memset", cuMemsetD8Async(cell, 0, 4, stream));
    say("spoiled, synchronise", cuStreamSynchronize(stream));
    say("spoiled, end", end(stream));
    begin(stream);
    say(
        "destroyed",
        (cuStreamDestroy_v2(stream), cuMemAlloc_v2(&mut 0, 4)),
    );
}

unsafe fn graphs() {
    start();
    let (stream, other, cell, slow) = (free_stream(), free_stream(), buffer(4), add_slowly());
    let host = Box::into_raw(Box::new(1));

    let upload = graph_of(stream, &|| {
        cuMemcpyHtoDAsync_v2(cell, host.cast(), 4, stream)
    });
    host.write_volatile(2);
    cuGraphLaunch(upload, stream);
    say(
        "reads pageable memory anew",
        (cuCtxSynchronize(), read::<i32>(cell)),
    );

    let add = graph_of(stream, &|| launch(slow, stream, &[cell, 10]));
    cuGraphLaunch(add, stream);
    cuGraphLaunch(add, other);
    say(
        "follows its last launch",
        (cuCtxSynchronize(), read::<i32>(cell)),
    );

    let download = graph_of(stream, &|| {
        cuMemcpyDtoHAsync_v2(host.cast(), cell, 4, stream)
    });
    cuGraphLaunch(add, stream);
    cuGraphLaunch(download, stream);
    say(
        "writes pageable memory during the call",
        host.read_volatile(),
    );

    unsafe extern "C" fn double(value: *mut c_void) {
        *value.cast::<i32>() *= 2;
    }
    let call = graph_of(stream, &|| {
        cuLaunchHostFunc(stream, Some(double), host.cast())
    });
    cuGraphLaunch(call, stream);
    cuGraphLaunch(call, stream);
    say(
        "calls a host function",
        (cuCtxSynchronize(), host.read_volatile()),
    );

    let event = made(|e| cuEventCreate(e, 0));
    let waits = graph_of(stream, &|| {
        cuStreamWaitEvent(stream, event, 1);
        launch(slow, stream, &[cell, 100])
    });
    launch(slow, other, &[cell, 1000]);
    cuEventRecord(event, other);
    cuGraphLaunch(waits, stream);
    say(
        "waits for an external event",
        (cuCtxSynchronize(), read::<i32>(cell)),
    );

    begin(stream);
    say(
        "launched into a capture",
        (cuGraphLaunch(add, stream), end(stream)),
    );
    say(
        "null",
        [
            cuGraphLaunch(null_mut(), stream),
            cuGraphDestroy(null_mut()),
        ],
    );
}

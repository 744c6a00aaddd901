//! Captures that span several streams, and graphs that allocate.

use super::capture::{begin, end, recorded, status};
use super::graphs::{instance, outline, result_of};
use super::*;

#[test]
fn branches() {
    check(
        "branches",
        &[
            ("diamond", diamond),
            ("mistakes", mistakes),
            ("steering", steering),
            ("allocating", allocating),
        ],
    );
}

unsafe fn follow(later: CUstream, earlier: CUstream) -> CUresult {
    cuStreamWaitEvent(later, recorded(earlier), 0)
}

unsafe fn diamond() {
    start();
    let (main, side, cells, digit) = (free_stream(), free_stream(), buffer(12), kernel("digit"));
    begin(main);
    cuMemsetD32Async(cells, 1, 2, main);
    say("fork", (follow(side, main), status(side)));
    launch(digit, main, &[cells, 2]);
    launch(digit, side, &[cells + 4, 3]);
    say("join", follow(main, side));
    cuMemcpyDtoDAsync_v2(cells + 8, cells + 4, 4, main);
    let graph = made(|graph| cuStreamEndCapture(main, graph));
    say(
        "ended",
        (status(side), outline(graph), read::<[i32; 3]>(cells)),
    );
    let executable = instance(graph);
    cuGraphLaunch(executable, side);
    cuGraphLaunch(executable, side);
    say(
        "launched",
        (cuStreamSynchronize(side), read::<[i32; 3]>(cells)),
    );
}

/// Each answer is the call's code, that of ending the capture, and then the two streams' states.
unsafe fn mistakes() {
    start();
    let nothing = kernel("nothing");
    let case = |name, call: &dyn Fn(CUstream, CUstream) -> CUresult| {
        let (main, side) = (free_stream(), free_stream());
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        cuStreamBeginCapture_v2(main, mode);
        launch(nothing, main, &[]);
        follow(side, main);
        say(
            name,
            (call(main, side), end(main), status(main), status(side)),
        );
    };
    case("idle and unjoined", &|_, _| CUresult::CUDA_SUCCESS);
    case("unjoined", &|_, side| launch(nothing, side, &[]));
    case("joined too early", &|main, side| {
        launch(nothing, side, &[]);
        follow(main, side);
        launch(nothing, side, &[])
    });
    case("joined through a third", &|main, side| {
        let third = free_stream();
        launch(nothing, side, &[]);
        follow(third, side);
        follow(main, third)
    });
    case("ended in the branch", &|_, side| end(side));
    case("the branch is waited for", &|_, side| {
        cuStreamSynchronize(side)
    });
    case("two captures", &|main, _| {
        let third = free_stream();
        begin(third);
        launch(nothing, third, &[]);
        let code = follow(main, third);
        end(third);
        code
    });
}

unsafe fn steering() {
    start();
    let (stream, cell, digit) = (free_stream(), buffer(4), kernel("digit"));
    let info = || {
        let mut status = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        let (mut id, mut graph, mut after, mut count) = (0, null_mut(), std::ptr::null(), 0);
        cuStreamGetCaptureInfo_v2(
            stream,
            &mut status,
            &mut id,
            &mut graph,
            &mut after,
            &mut count,
        )
        .result()
        .unwrap();
        (
            status,
            graph,
            Vec::from_iter((0..count).map(|index| *after.add(index))),
        )
    };
    say(
        "before",
        (
            info().0,
            cuStreamUpdateCaptureDependencies(stream, null_mut(), 0, 1),
        ),
    );
    begin(stream);
    say("begun", (info().0, info().2.len()));
    launch(digit, stream, &[cell, 1]);
    let (_, graph, after) = info();
    let mut added = made(|node| cuGraphAddEmptyNode(node, graph, after.as_ptr(), after.len()));
    say(
        "replace",
        (
            cuStreamUpdateCaptureDependencies(stream, &mut added, 1, 1),
            info().2 == [added],
        ),
    );
    say("destroy", cuGraphDestroy(graph));
    launch(digit, stream, &[cell, 2]);
    let ended = made(|graph| cuStreamEndCapture(stream, graph));
    say(
        "ended",
        (
            ended == graph,
            outline(ended),
            result_of(instance(ended), cell),
        ),
    );
}

unsafe fn allocating() {
    start();
    let (stream, cell, store) = (free_stream(), buffer(4), kernel("store"));
    let capture = |frees| {
        begin(stream);
        let scratch = made(|address| cuMemAllocAsync(address, 4, stream));
        launch(store, stream, &[scratch]);
        cuMemcpyDtoDAsync_v2(cell, scratch, 4, stream);
        if frees {
            cuMemFreeAsync(scratch, stream);
        }
        (made(|graph| cuStreamEndCapture(stream, graph)), scratch)
    };
    let (graph, _) = capture(true);
    say(
        "freed within",
        (outline(graph), cuGraphClone(&mut null_mut(), graph)),
    );
    let executable = instance(graph);
    cuGraphLaunch(executable, stream);
    say("twice", result_of(executable, cell));

    let (graph, scratch) = capture(false);
    let executable = instance(graph);
    say("kept", (result_of(executable, cell), read::<i32>(scratch)));
    say("again, unfreed", result_of(executable, cell));
    say(
        "again, freed",
        (cuMemFree_v2(scratch), result_of(executable, cell)),
    );
    let freeing = made(|executable| cuGraphInstantiateWithFlags(executable, capture(false).0, 1));
    say(
        "freed on launch",
        [(); 2].map(|()| result_of(freeing, cell)),
    );

    let (graph, scratch) = capture(false);
    let (allocates, frees) = (instance(graph), made(|graph| cuGraphCreate(graph, 0)));
    let codes = [
        cuGraphDestroy(graph),
        cuGraphAddMemFreeNode(&mut null_mut(), frees, std::ptr::null(), 0, scratch),
    ];
    let both = [allocates, instance(frees), allocates];
    say(
        "freed by another graph",
        (codes, both.map(|one| result_of(one, cell))),
    );

    let outside = made(|address| cuMemAllocAsync(address, 4, stream));
    begin(stream);
    say(
        "not a graph's",
        (cuMemFreeAsync(outside, stream), end(stream)),
    );
}

//! A graph's nodes are ordered by its edges alone.
//!
//! The `unsafe` here makes driver calls with live handles and pointers.

use std::ptr::{null, null_mut};

use cudarc::driver::{sys::*, CudaStream};

use crate::device::{line, Device, N};
use crate::host::advises;
use crate::outcome::{lines_of, run};

/// The graph of what `work` queues in `stream`.
fn captured(stream: &CudaStream, work: impl FnOnce()) -> CUgraph {
    let (mode, mut graph) = (
        CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL,
        null_mut(),
    );
    stream.begin_capture(mode).unwrap();
    work();
    // SAFETY: see the top of this file.
    unsafe { cuStreamEndCapture(stream.cu_stream(), &mut graph) }
        .result()
        .unwrap();
    graph
}

fn launch(graph: CUgraph, stream: &CudaStream, times: usize) {
    let mut executable = null_mut();
    // SAFETY: see the top of this file.
    unsafe {
        cuGraphInstantiateWithFlags(&mut executable, graph, 0)
            .result()
            .unwrap();
        for _ in 0..times {
            cuGraphLaunch(executable, stream.cu_stream())
                .result()
                .unwrap();
        }
    }
}

#[test]
fn a_missing_edge() {
    let finding = advises("stream-race", "make one depend on the other", |fixed| {
        let device = Device::open();
        let (stream, a, b) = (device.stream(), device.buffer(), device.buffer());
        let children = [("fill", [a, 5]), ("add", [b, a])]
            .map(|(name, words)| captured(&stream, || device.launch(&stream, name, &words)));
        let (mut graph, mut first, mut second) = (null_mut(), null_mut(), null_mut());
        // SAFETY: see the top of this file.
        unsafe {
            cuGraphCreate(&mut graph, 0);
            cuGraphAddChildGraphNode(&mut first, graph, null(), 0, children[0]);
            cuGraphAddChildGraphNode(&mut second, graph, &first, fixed.into(), children[1]);
        }
        launch(graph, &device.context.default_stream(), 1);
        assert_eq!(device.context.synchronize().is_ok(), fixed);
        assert!(!fixed || device.read(b) == [5; N]);
    });
    assert_eq!(
        lines_of(&finding),
        [line("fill's store"), line("add's load")].into()
    );
}

#[test]
fn a_capture_that_forks_too_early() {
    advises("stream-race", "wait for an event", |fixed| {
        let device = Device::open();
        let (main, side) = (device.stream(), device.stream());
        let [a, b] = [(); 2].map(|()| device.buffer());
        let graph = captured(&main, || {
            let early = main.record_event(None).unwrap();
            device.launch(&main, "fill", &[a, 5]);
            let late = main.record_event(None).unwrap();
            side.wait(if fixed { &late } else { &early }).unwrap();
            device.launch(&side, "add", &[b, a]);
            main.join(&side).unwrap();
        });
        launch(graph, &main, 1);
        assert_eq!(device.context.synchronize().is_ok(), fixed);
    });
}

/// Each launch follows every branch of the one before, and so does the stream's later work.
#[test]
fn branches_follow_earlier_work_and_come_before_later_work() {
    run(&[], || {
        let device = Device::open();
        let (main, side) = (device.stream(), device.stream());
        let [a, b, c] = [(); 3].map(|()| device.buffer());
        let graph = captured(&main, || {
            side.join(&main).unwrap();
            device.launch(&main, "add", &[b, a]);
            device.launch(&side, "add", &[c, a]);
            main.join(&side).unwrap();
        });
        device.launch(&main, "fill", &[a, 1]);
        launch(graph, &main, 700);
        device.launch(&main, "add", &[b, c]);
        assert_eq!(device.read(b), [1400; N]);
    })
    .assert_silent();
}

#[test]
fn a_graph_races_with_another_stream() {
    advises("stream-race", "order the streams", |fixed| {
        let device = Device::open();
        let (main, other) = (device.stream(), device.stream());
        let [a, b] = [(); 2].map(|()| device.buffer());
        launch(
            captured(&main, || device.launch(&main, "fill", &[a, 5])),
            &main,
            1,
        );
        device.launch(if fixed { &main } else { &other }, "add", &[b, a]);
        assert_eq!(device.context.synchronize().is_ok(), fixed);
    });
}

#[test]
fn a_graphs_memory_is_gone_once_it_has_freed_it() {
    advises("bad-pointer", "", |fixed| {
        let device = Device::open();
        let (stream, mut scratch) = (device.stream(), 0);
        // SAFETY: see the top of this file.
        let graph = captured(&stream, || unsafe {
            cuMemAllocAsync(&mut scratch, 4 * N, stream.cu_stream());
            if !fixed {
                cuMemFreeAsync(scratch, stream.cu_stream());
            }
        });
        launch(graph, &stream, 1);
        device.launch(&stream, "fill", &[scratch, 5]);
        assert_eq!(device.context.synchronize().is_ok(), fixed);
    });
}

#[test]
fn a_use_that_does_not_depend_on_its_allocation() {
    advises("stream-race", "make one depend on the other", |fixed| {
        let device = Device::open();
        let (main, side, mut scratch) = (device.stream(), device.stream(), 0);
        let graph = captured(&main, || {
            side.join(&main).unwrap();
            // SAFETY: see the top of this file.
            unsafe { cuMemAllocAsync(&mut scratch, 4 * N, main.cu_stream()) };
            device.launch(if fixed { &main } else { &side }, "fill", &[scratch, 5]);
            main.join(&side).unwrap();
        });
        launch(graph, &main, 1);
        assert_eq!(device.context.synchronize().is_ok(), fixed);
    });
}

#[test]
fn another_graph_may_name_that_memory_between_launches() {
    run(&[], || {
        let device = Device::open();
        let (stream, out, mut scratch, mut allocates) =
            (device.stream(), device.buffer(), 0, null_mut());
        let handle = stream.cu_stream();
        // SAFETY: see the top of this file.
        unsafe {
            let graph = captured(&stream, || _ = cuMemAllocAsync(&mut scratch, 4 * N, handle));
            cuGraphInstantiateWithFlags(&mut allocates, graph, 0);
            cuGraphDestroy(graph);
            // Each round's graph is made after the last has freed the memory.
            for value in 1..4 {
                let uses = captured(&stream, || {
                    let codes = [
                        cuMemsetD32Async(scratch, value, N, handle),
                        cuMemcpyDtoDAsync_v2(out, scratch, 4 * N, handle),
                        cuMemFreeAsync(scratch, handle),
                    ];
                    assert_eq!(codes, [CUresult::CUDA_SUCCESS; 3]);
                });
                cuGraphLaunch(allocates, handle).result().unwrap();
                launch(uses, &stream, 1);
                assert_eq!(device.read(out), [value as i32; N]);
            }
        }
    })
    .assert_silent();
}

#[test]
fn a_drawing_has_the_nodes_and_the_edges() {
    run(&[], || {
        let (device, folder) = (Device::open(), tempfile::tempdir().unwrap());
        let (stream, a) = (device.stream(), device.buffer());
        let graph = captured(&stream, || {
            device.launch(&stream, "fill", &[a, 5]);
            device.launch(&stream, "tally", &[a]);
        });
        let path = folder.path().join("graph.dot");
        let name = std::ffi::CString::new(path.to_str().unwrap()).unwrap();
        // SAFETY: see the top of this file.
        unsafe { cuGraphDebugDotPrint(graph, name.as_ptr(), 0) }
            .result()
            .unwrap();
        let text = std::fs::read_to_string(path).unwrap();
        let counts =
            ["digraph", "\"fill\"", "\"tally\"", "->"].map(|part| text.matches(part).count());
        assert_eq!(counts, [1; 4], "{text}");
    })
    .assert_silent();
}

//! Building a graph node by node, asking about it, changing it, and launching it.

use super::*;
use std::mem::zeroed;
use std::ptr::null;

#[test]
fn graphs() {
    check(
        "graphs",
        &[
            ("structure", structure),
            ("kinds", kinds),
            ("parameters", parameters),
            ("updates", updates),
        ],
    );
}

unsafe fn graph() -> CUgraph {
    made(|graph| cuGraphCreate(graph, 0))
}

unsafe fn empty(graph: CUgraph, after: &[CUgraphNode]) -> Result<CUgraphNode, CUresult> {
    tried(|node| cuGraphAddEmptyNode(node, graph, after.as_ptr(), after.len()))
}

/// Calls `call` with the parameters of a kernel that appends a digit to the number in `cell`.
unsafe fn with_digit<T>(
    mut cell: u64,
    mut digit: i32,
    call: impl FnOnce(&mut CUDA_KERNEL_NODE_PARAMS) -> T,
) -> T {
    let mut pointers = [(&raw mut cell).cast(), (&raw mut digit).cast()];
    let mut node: CUDA_KERNEL_NODE_PARAMS = zeroed();
    (node.func, node.kernelParams) = (kernel("digit"), pointers.as_mut_ptr());
    (node.gridDimX, node.gridDimY, node.gridDimZ) = (1, 1, 1);
    (node.blockDimX, node.blockDimY, node.blockDimZ) = (1, 1, 1);
    call(&mut node)
}

unsafe fn digit(graph: CUgraph, after: &[CUgraphNode], cell: u64, digit: i32) -> CUgraphNode {
    with_digit(cell, digit, |given| {
        made(|node| cuGraphAddKernelNode_v2(node, graph, after.as_ptr(), after.len(), given))
    })
}

fn memset(dst: u64, value: u32) -> CUDA_MEMSET_NODE_PARAMS {
    CUDA_MEMSET_NODE_PARAMS {
        dst,
        pitch: 0,
        value,
        elementSize: 4,
        width: 1,
        height: 1,
    }
}

unsafe fn download(to: *mut c_void, from: u64) -> CUDA_MEMCPY3D {
    let mut copy = crate::volumes::whole_copy(null(), null_mut(), [4, 1, 1]);
    (copy.srcMemoryType, copy.srcDevice) = (CUmemorytype::CU_MEMORYTYPE_DEVICE, from);
    (copy.dstMemoryType, copy.dstHost) = (CUmemorytype::CU_MEMORYTYPE_HOST, to);
    copy
}

pub unsafe fn instance(graph: CUgraph) -> CUgraphExec {
    made(|executable| cuGraphInstantiateWithFlags(executable, graph, 0))
}

/// What a launch leaves in `cell`, which is then cleared.
pub unsafe fn result_of(executable: CUgraphExec, cell: u64) -> (CUresult, CUresult, i32) {
    let answer = (
        cuGraphLaunch(executable, null_mut()),
        cuCtxSynchronize(),
        read(cell),
    );
    cuMemsetD32_v2(cell, 0, 1);
    answer
}

unsafe fn list(call: impl Fn(*mut CUgraphNode, *mut usize) -> CUresult) -> Vec<CUgraphNode> {
    let mut count = made(|count| call(null_mut(), count));
    let mut nodes = vec![null_mut(); count];
    if count > 0 {
        call(nodes.as_mut_ptr(), &mut count).result().unwrap();
    }
    nodes
}

/// Each node's type, and the places of those that it depends on.
pub unsafe fn outline(graph: CUgraph) -> Vec<(u32, Vec<usize>)> {
    let nodes = list(|nodes, count| cuGraphGetNodes(graph, nodes, count));
    let describe = |&node: &CUgraphNode| {
        let after = list(|nodes, count| cuGraphNodeGetDependencies(node, nodes, count));
        let places = (0..nodes.len()).filter(|&place| after.contains(&nodes[place]));
        (
            made(|kind| cuGraphNodeGetType(node, kind)) as u32,
            places.collect(),
        )
    };
    nodes.iter().map(describe).collect()
}

unsafe fn structure() {
    start();
    let (cell, one, other) = (buffer(4), graph(), graph());
    say("flags", cuGraphCreate(&mut null_mut(), 1));
    say("nothing in it", result_of(instance(one), cell));
    let [a, b, c] = [1, 2, 3].map(|value| digit(one, &[], cell, value));
    let (last, stranger) = (empty(one, &[a, b]).unwrap(), empty(other, &[]).unwrap());
    say("after a stranger", empty(one, &[stranger]).err());
    say("after one twice", empty(one, &[a, a]).err());
    let add = |from, to| cuGraphAddDependencies(one, &from, &to, 1);
    let remove = |from, to| cuGraphRemoveDependencies(one, &from, &to, 1);
    say(
        "add",
        [add(c, b), add(b, a), add(b, a), add(a, a), add(a, stranger)],
    );
    say("edges rule", (outline(one), result_of(instance(one), cell)));
    say(
        "roots",
        list(|nodes, count| cuGraphGetRootNodes(one, nodes, count)) == [c],
    );
    say(
        "dependents",
        list(|nodes, count| cuGraphNodeGetDependentNodes(b, nodes, count)).len(),
    );
    let mut spare = null_mut();
    say(
        "no room",
        [
            cuGraphGetNodes(one, &mut spare, &mut 0),
            cuGraphGetRootNodes(one, &mut spare, &mut 0),
            cuGraphNodeGetDependencies(a, &mut spare, &mut 0),
            cuGraphNodeGetDependencies(c, &mut spare, &mut 0),
        ],
    );
    for room in [0, 2, 6] {
        let (mut from, mut to, mut count) = ([last; 6], [c; 6], room);
        let code = cuGraphGetEdges(one, from.as_mut_ptr(), to.as_mut_ptr(), &mut count);
        say(
            &format!("edges in {room}"),
            (code, count, from.map(|node| node.is_null())),
        );
    }

    let clone = made(|clone| cuGraphClone(clone, one));
    let twin = made(|twin| cuGraphNodeFindInClone(twin, b, clone));
    say(
        "not cloned",
        cuGraphNodeFindInClone(&mut null_mut(), stranger, clone),
    );
    say(
        "destroy a node",
        (cuGraphDestroyNode(twin), outline(clone), outline(one).len()),
    );

    let mut options: CUDA_GRAPH_INSTANTIATE_PARAMS = zeroed();
    let codes = [
        add(a, c),
        cuGraphInstantiateWithParams(&mut null_mut(), one, &mut options),
    ];
    say("a cycle", (codes, options.result_out));
    say("remove", [remove(c, b), remove(c, b)]);
    let executable = made(|executable| cuGraphInstantiateWithParams(executable, one, &mut options));
    say(
        "outlives its graph",
        (
            options.result_out,
            cuGraphDestroy(one),
            result_of(executable, cell),
        ),
    );
}

unsafe fn kinds() {
    unsafe extern "C" fn double(value: *mut c_void) {
        *value.cast::<i32>() *= 2;
    }
    let context = start();
    let (cell, host, outer, inner) = (buffer(4), pinned(), graph(), graph());
    let [before, after] = [(); 2].map(|()| made(|event| cuEventCreate(event, 0)));
    digit(inner, &[digit(inner, &[], cell, 2)], cell, 3);
    let function = CUDA_HOST_NODE_PARAMS {
        fn_: Some(double),
        userData: host,
    };

    let wait = made(|node| cuGraphAddEventWaitNode(node, outer, null(), 0, before));
    let fill = made(|node| cuGraphAddMemsetNode(node, outer, &wait, 1, &memset(cell, 1), context));
    let child = made(|node| cuGraphAddChildGraphNode(node, outer, &fill, 1, inner));
    let copy =
        made(|node| cuGraphAddMemcpyNode(node, outer, &child, 1, &download(host, cell), context));
    let call = made(|node| cuGraphAddHostNode(node, outer, &copy, 1, &function));
    let record = made(|node| cuGraphAddEventRecordNode(node, outer, &call, 1, after));
    let owned = made(|graph| cuGraphChildGraphNodeGetGraph(child, graph));
    say(
        "outline",
        (
            outline(outer),
            owned == inner,
            outline(owned),
            cuGraphDestroy(inner),
        ),
    );
    say(
        "event",
        made(|event| cuGraphEventRecordNodeGetEvent(record, event)) == after,
    );
    say(
        "not an event's",
        cuGraphEventWaitNodeGetEvent(fill, &mut null_mut()),
    );

    let (executable, stream) = (instance(outer), free_stream());
    launch(add_slowly(), stream, &[cell, 9]);
    cuEventRecord(before, stream);
    let codes = [
        cuGraphLaunch(executable, free_stream()),
        cuEventSynchronize(after),
    ];
    say("launched", (codes, host.cast::<i32>().read_volatile()));

    let bad_fill = |change: fn(&mut CUDA_MEMSET_NODE_PARAMS)| {
        let mut given = memset(cell, 1);
        change(&mut given);
        cuGraphAddMemsetNode(&mut null_mut(), outer, null(), 0, &given, context)
    };
    say(
        "memsets",
        [
            bad_fill(|m| m.elementSize = 3),
            bad_fill(|m| m.width = 0),
            bad_fill(|m| m.width = 2),
        ],
    );
    for (name, width) in [("no bytes", 0), ("too many", 8)] {
        let given = CUDA_MEMCPY3D {
            WidthInBytes: width,
            srcPitch: 8,
            ..download(host, cell)
        };
        say(
            name,
            cuGraphAddMemcpyNode(&mut null_mut(), outer, null(), 0, &given, context),
        );
    }
    let none = CUDA_HOST_NODE_PARAMS {
        fn_: None,
        ..function
    };
    say(
        "no function",
        cuGraphAddHostNode(&mut null_mut(), outer, null(), 0, &none),
    );
    with_digit(cell, 1, |given| {
        given.blockDimX = 2000;
        say(
            "a bad block",
            cuGraphAddKernelNode_v2(&mut null_mut(), outer, null(), 0, given),
        );
    });
}

unsafe fn parameters() {
    let context = start();
    let (cell, host, one) = (buffer(4), pinned(), graph());
    let fill = made(|node| cuGraphAddMemsetNode(node, one, null(), 0, &memset(cell, 1), context));
    let kernel = digit(one, &[fill], cell, 2);
    let copy =
        made(|node| cuGraphAddMemcpyNode(node, one, &kernel, 1, &download(host, cell), context));
    let early = instance(one);

    let mut given = made(|given| cuGraphKernelNodeGetParams_v2(kernel, given));
    let arguments = [0, 1].map(|index| *given.kernelParams.add(index));
    say(
        "kernel",
        (
            given.blockDimX,
            *arguments[0].cast::<u64>() == cell,
            *arguments[1].cast::<i32>(),
        ),
    );
    let mut pointers = [arguments[0], std::ptr::from_ref(&5).cast_mut().cast()];
    given.kernelParams = pointers.as_mut_ptr();
    say(
        "set the kernel",
        cuGraphKernelNodeSetParams_v2(kernel, &given),
    );
    say(
        "memset",
        made(|given| cuGraphMemsetNodeGetParams(fill, given)).value,
    );
    say(
        "set the memset",
        cuGraphMemsetNodeSetParams(fill, &memset(cell, 4)),
    );
    let mut kept = download(null_mut(), 0);
    say(
        "copy",
        (
            cuGraphMemcpyNodeGetParams(copy, &mut kept),
            kept.dstHost == host,
            kept.WidthInBytes,
        ),
    );
    say(
        "of another type",
        [
            cuGraphMemsetNodeGetParams(kernel, &mut memset(0, 0)),
            cuGraphKernelNodeSetParams_v2(fill, &given),
        ],
    );
    say(
        "early and late",
        [early, instance(one)].map(|executable| result_of(executable, cell)),
    );

    let second = host.cast::<i32>().add(1);
    let codes = [
        cuGraphExecKernelNodeSetParams_v2(early, kernel, &given),
        cuGraphExecMemsetNodeSetParams(early, fill, &memset(cell, 7), context),
        cuGraphExecMemcpyNodeSetParams(early, copy, &download(second.cast(), cell), context),
        cuGraphExecKernelNodeSetParams_v2(early, digit(one, &[copy], cell, 0), &given),
        cuGraphExecKernelNodeSetParams_v2(early, fill, &given),
    ];
    say(
        "in the executable",
        (codes, result_of(early, cell), second.read_volatile()),
    );
    let code = cuGraphNodeSetEnabled(early, kernel, 0);
    say(
        "disabled",
        (
            code,
            made(|is| cuGraphNodeGetEnabled(early, kernel, is)),
            result_of(early, cell),
        ),
    );
}

unsafe fn updates() {
    let context = start();
    let cell = buffer(4);
    let chain = |digits: &[i32]| {
        let (chain, mut after) = (graph(), Vec::new());
        for &value in digits {
            after = vec![digit(chain, &after, cell, value)];
        }
        (chain, after[0])
    };
    let (first, last) = chain(&[1, 2]);
    let executable = instance(first);
    let case = |name, graph| {
        let mut info: CUgraphExecUpdateResultInfo = zeroed();
        let code = cuGraphExecUpdate_v2(executable, graph, &mut info);
        say(name, (code, info.result, result_of(executable, cell)));
    };
    case("the same shape", chain(&[3, 4]).0);
    case("longer", chain(&[5, 6, 7]).0);
    let (apart, _) = chain(&[5]);
    digit(apart, &[], cell, 6);
    case("an edge fewer", apart);
    let (mixed, end) = chain(&[5]);
    made(|node| cuGraphAddMemsetNode(node, mixed, &end, 1, &memset(cell, 1), context));
    case("another type", mixed);
    let code = with_digit(cell, 9, |given| {
        cuGraphExecKernelNodeSetParams_v2(executable, last, given)
    });
    say("by its first nodes", (code, result_of(executable, cell)));
}

//! Graphs as wholes: capturing them, their edges, and running them.
//!
//! CUDA 13 gave several calls one more parameter, for data on an edge. CUDA 12 has that form too,
//! under a name that ends in `_v2` or `_v3`. Where one name stands for both, its last words are
//! taken for the form that the program was built with.

use crate::runtime::context::in_context;
use crate::runtime::driver::*;
use crate::runtime::registry::release;

fn is_old() -> bool {
    release() < 13
}

fn out<T>(address: u64) -> Out<T> {
    In::<u8>::at(address).as_out()
}

calls! { in_context:
    cudaStreamBeginCapture(stream: u64, mode: u32) [ptsz] => cuStreamBeginCapture_v2(stream, mode);
    cudaStreamBeginCaptureToGraph(stream: u64, graph: u64, after: In<u64>, data: In<u64>, count: usize, mode: u32) [ptsz] =>
        cuStreamBeginCaptureToGraph(stream, graph, after, data, count, mode);
    cudaStreamEndCapture(stream: u64, graph: Out<u64>) [ptsz] => cuStreamEndCapture(stream, graph);
    cudaStreamIsCapturing(stream: u64, status: Out<u32>) [ptsz] => cuStreamIsCapturing(stream, status);
    cudaThreadExchangeStreamCaptureMode(mode: In<u32>) => cuThreadExchangeStreamCaptureMode(mode);
    cudaStreamGetCaptureInfo(stream: u64, status: Out<u32>, id: Out<u64>, graph: Out<u64>, after: Out<u64>, data: Out<u64>, count: Out<u64>) [ptsz] =>
        cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, data, count);
    cudaStreamGetCaptureInfo_v2(stream: u64, status: Out<u32>, id: Out<u64>, graph: Out<u64>, after: Out<u64>, count: Out<u64>) [ptsz] =>
        cuStreamGetCaptureInfo_v2(stream, status, id, graph, after, count);
    cudaStreamGetCaptureInfo_v3(stream: u64, status: Out<u32>, id: Out<u64>, graph: Out<u64>, after: Out<u64>, data: Out<u64>, count: Out<u64>) [ptsz] =>
        cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, data, count);
    cudaStreamUpdateCaptureDependencies(stream: u64, after: In<u64>, a: u64, b: u64, c: u32) [ptsz] => match is_old() {
        true => cuStreamUpdateCaptureDependencies(stream, after, a as usize, b as u32),
        false => cuStreamUpdateCaptureDependencies_v2(stream, after, In::at(a), b as usize, c),
    };

    cudaGraphCreate(graph: Out<u64>, flags: u32) => cuGraphCreate(graph, flags);
    cudaGraphClone(clone: Out<u64>, graph: u64) => cuGraphClone(clone, graph);
    cudaGraphDestroy(graph: u64) => cuGraphDestroy(graph);
    cudaGraphDebugDotPrint(graph: u64, path: Text, flags: u32) => cuGraphDebugDotPrint(graph, path, flags);
    cudaGraphGetNodes(graph: u64, nodes: Out<u64>, count: In<usize>) => cuGraphGetNodes(graph, nodes, count);
    cudaGraphGetRootNodes(graph: u64, nodes: Out<u64>, count: In<usize>) => cuGraphGetRootNodes(graph, nodes, count);
    cudaGraphGetEdges(graph: u64, from: Out<u64>, to: Out<u64>, a: u64, b: u64) => match is_old() {
        true => cuGraphGetEdges(graph, from, to, In::at(a)),
        false => cuGraphGetEdges_v2(graph, from, to, out(a), In::at(b)),
    };
    cudaGraphNodeGetDependencies(node: u64, nodes: Out<u64>, a: u64, b: u64) => match is_old() {
        true => cuGraphNodeGetDependencies(node, nodes, In::at(a)),
        false => cuGraphNodeGetDependencies_v2(node, nodes, out(a), In::at(b)),
    };
    cudaGraphNodeGetDependentNodes(node: u64, nodes: Out<u64>, a: u64, b: u64) => match is_old() {
        true => cuGraphNodeGetDependentNodes(node, nodes, In::at(a)),
        false => cuGraphNodeGetDependentNodes_v2(node, nodes, out(a), In::at(b)),
    };
    cudaGraphAddDependencies(graph: u64, from: In<u64>, to: In<u64>, a: u64, b: usize) => match is_old() {
        true => cuGraphAddDependencies(graph, from, to, a as usize),
        false => cuGraphAddDependencies_v2(graph, from, to, In::at(a), b),
    };
    cudaGraphRemoveDependencies(graph: u64, from: In<u64>, to: In<u64>, a: u64, b: usize) => match is_old() {
        true => cuGraphRemoveDependencies(graph, from, to, a as usize),
        false => cuGraphRemoveDependencies_v2(graph, from, to, In::at(a), b),
    };

    cudaGraphInstantiate(runnable: Out<u64>, graph: u64, flags: u64) => cuGraphInstantiateWithFlags(runnable, graph, flags);
    cudaGraphInstantiateWithFlags(runnable: Out<u64>, graph: u64, flags: u64) => cuGraphInstantiateWithFlags(runnable, graph, flags);
    cudaGraphInstantiateWithParams(runnable: Out<u64>, graph: u64, options: In<Instantiation>) [ptsz] => cuGraphInstantiateWithParams(runnable, graph, options);
    cudaGraphExecGetFlags(runnable: u64, flags: Out<u64>) => cuGraphExecGetFlags(runnable, flags);
    cudaGraphExecUpdate(runnable: u64, graph: u64, info: In<u64>) => cuGraphExecUpdate_v2(runnable, graph, info);
    cudaGraphUpload(runnable: u64, stream: u64) [ptsz] => cuGraphUpload(runnable, stream);
    cudaGraphLaunch(runnable: u64, stream: u64) [ptsz] => cuGraphLaunch(runnable, stream);
    cudaGraphExecDestroy(runnable: u64) => cuGraphExecDestroy(runnable);
}

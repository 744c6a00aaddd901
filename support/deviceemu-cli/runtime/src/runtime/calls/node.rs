//! A graph's nodes. Those of kernels and copies have forms of the runtime's own.

use super::copy::{into_symbol, out_of_symbol};
use super::copy_rows::BoxCopy;
use super::kernel::kernel;
use crate::runtime::context::in_context;
use crate::runtime::driver::*;
use crate::runtime::error::{Result, INVALID_FUNCTION};
use crate::runtime::registry::registry;

calls! { in_context:
    cudaGraphNodeGetType(node: u64, out: Out<u32>) => cuGraphNodeGetType(node, out);
    cudaGraphNodeFindInClone(out: Out<u64>, node: u64, clone: u64) => cuGraphNodeFindInClone(out, node, clone);
    cudaGraphDestroyNode(node: u64) => cuGraphDestroyNode(node);
    cudaGraphNodeSetEnabled(runnable: u64, node: u64, is_enabled: u32) => cuGraphNodeSetEnabled(runnable, node, is_enabled);
    cudaGraphNodeGetEnabled(runnable: u64, node: u64, out: Out<u32>) => cuGraphNodeGetEnabled(runnable, node, out);
    cudaGraphAddEmptyNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize) => cuGraphAddEmptyNode(out, graph, after, count);

    cudaGraphAddKernelNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, given: In<KernelNode>) =>
        cuGraphAddKernelNode(out, graph, after, count, (&launch(given)?).into());
    cudaGraphKernelNodeGetParams(node: u64, out: In<KernelNode>) => read_launch(node, out);
    cudaGraphKernelNodeSetParams(node: u64, given: In<KernelNode>) => cuGraphKernelNodeSetParams(node, (&launch(given)?).into());
    cudaGraphExecKernelNodeSetParams(runnable: u64, node: u64, given: In<KernelNode>) => cuGraphExecKernelNodeSetParams(runnable, node, (&launch(given)?).into());

    cudaGraphAddMemcpyNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, given: In<BoxCopy>) =>
        add_copy(out, graph, after, count, given.get()?.for_driver()?);
    cudaGraphAddMemcpyNode1D(out: Out<u64>, graph: u64, after: In<u64>, count: usize, to: u64, from: u64, bytes: usize, kind: u32) =>
        add_copy(out, graph, after, count, BoxCopy::plain(to, from, bytes, kind)?);
    cudaGraphAddMemcpyNodeToSymbol(out: Out<u64>, graph: u64, after: In<u64>, count: usize, symbol: u64, from: u64, bytes: usize, offset: usize, kind: u32) =>
        add_copy(out, graph, after, count, to_symbol(symbol, from, bytes, offset, kind)?);
    cudaGraphAddMemcpyNodeFromSymbol(out: Out<u64>, graph: u64, after: In<u64>, count: usize, to: u64, symbol: u64, bytes: usize, offset: usize, kind: u32) =>
        add_copy(out, graph, after, count, from_symbol(to, symbol, bytes, offset, kind)?);
    cudaGraphMemcpyNodeGetParams(node: u64, out: Out<BoxCopy>) => out.put(read_copy(node)?);
    cudaGraphMemcpyNodeSetParams(node: u64, given: In<BoxCopy>) => cuGraphMemcpyNodeSetParams(node, (&given.get()?.for_driver()?).into());
    cudaGraphMemcpyNodeSetParams1D(node: u64, to: u64, from: u64, bytes: usize, kind: u32) =>
        cuGraphMemcpyNodeSetParams(node, (&BoxCopy::plain(to, from, bytes, kind)?).into());
    cudaGraphExecMemcpyNodeSetParams(runnable: u64, node: u64, given: In<BoxCopy>) =>
        cuGraphExecMemcpyNodeSetParams(runnable, node, (&given.get()?.for_driver()?).into(), 0);
    cudaGraphExecMemcpyNodeSetParams1D(runnable: u64, node: u64, to: u64, from: u64, bytes: usize, kind: u32) =>
        cuGraphExecMemcpyNodeSetParams(runnable, node, (&BoxCopy::plain(to, from, bytes, kind)?).into(), 0);
    cudaGraphMemcpyNodeSetParamsToSymbol(node: u64, symbol: u64, from: u64, bytes: usize, offset: usize, kind: u32) =>
        cuGraphMemcpyNodeSetParams(node, (&to_symbol(symbol, from, bytes, offset, kind)?).into());
    cudaGraphMemcpyNodeSetParamsFromSymbol(node: u64, to: u64, symbol: u64, bytes: usize, offset: usize, kind: u32) =>
        cuGraphMemcpyNodeSetParams(node, (&from_symbol(to, symbol, bytes, offset, kind)?).into());
    cudaGraphExecMemcpyNodeSetParamsToSymbol(runnable: u64, node: u64, symbol: u64, from: u64, bytes: usize, offset: usize, kind: u32) =>
        cuGraphExecMemcpyNodeSetParams(runnable, node, (&to_symbol(symbol, from, bytes, offset, kind)?).into(), 0);
    cudaGraphExecMemcpyNodeSetParamsFromSymbol(runnable: u64, node: u64, to: u64, symbol: u64, bytes: usize, offset: usize, kind: u32) =>
        cuGraphExecMemcpyNodeSetParams(runnable, node, (&from_symbol(to, symbol, bytes, offset, kind)?).into(), 0);

    cudaGraphAddMemsetNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, given: In<Memset>) => cuGraphAddMemsetNode(out, graph, after, count, given, 0);
    cudaGraphMemsetNodeGetParams(node: u64, out: In<Memset>) => cuGraphMemsetNodeGetParams(node, out);
    cudaGraphMemsetNodeSetParams(node: u64, given: In<Memset>) => cuGraphMemsetNodeSetParams(node, given);
    cudaGraphExecMemsetNodeSetParams(runnable: u64, node: u64, given: In<Memset>) => cuGraphExecMemsetNodeSetParams(runnable, node, given, 0);

    cudaGraphAddHostNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, given: In<HostNode>) => cuGraphAddHostNode(out, graph, after, count, given);
    cudaGraphHostNodeGetParams(node: u64, out: In<HostNode>) => cuGraphHostNodeGetParams(node, out);
    cudaGraphHostNodeSetParams(node: u64, given: In<HostNode>) => cuGraphHostNodeSetParams(node, given);
    cudaGraphExecHostNodeSetParams(runnable: u64, node: u64, given: In<HostNode>) => cuGraphExecHostNodeSetParams(runnable, node, given);

    cudaGraphAddChildGraphNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, child: u64) => cuGraphAddChildGraphNode(out, graph, after, count, child);
    cudaGraphChildGraphNodeGetGraph(node: u64, out: Out<u64>) => cuGraphChildGraphNodeGetGraph(node, out);
    cudaGraphExecChildGraphNodeSetParams(runnable: u64, node: u64, child: u64) => cuGraphExecChildGraphNodeSetParams(runnable, node, child);

    cudaGraphAddEventRecordNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, event: u64) => cuGraphAddEventRecordNode(out, graph, after, count, event);
    cudaGraphEventRecordNodeGetEvent(node: u64, out: Out<u64>) => cuGraphEventRecordNodeGetEvent(node, out);
    cudaGraphEventRecordNodeSetEvent(node: u64, event: u64) => cuGraphEventRecordNodeSetEvent(node, event);
    cudaGraphExecEventRecordNodeSetEvent(runnable: u64, node: u64, event: u64) => cuGraphExecEventRecordNodeSetEvent(runnable, node, event);
    cudaGraphAddEventWaitNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, event: u64) => cuGraphAddEventWaitNode(out, graph, after, count, event);
    cudaGraphEventWaitNodeGetEvent(node: u64, out: Out<u64>) => cuGraphEventWaitNodeGetEvent(node, out);
    cudaGraphEventWaitNodeSetEvent(node: u64, event: u64) => cuGraphEventWaitNodeSetEvent(node, event);
    cudaGraphExecEventWaitNodeSetEvent(runnable: u64, node: u64, event: u64) => cuGraphExecEventWaitNodeSetEvent(runnable, node, event);

    cudaGraphAddMemAllocNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, given: In<AllocationNode>) => cuGraphAddMemAllocNode(out, graph, after, count, given);
    cudaGraphAddMemFreeNode(out: Out<u64>, graph: u64, after: In<u64>, count: usize, address: u64) => cuGraphAddMemFreeNode(out, graph, after, count, address);
    cudaGraphMemFreeNodeGetParams(node: u64, out: Out<u64>) => cuGraphMemFreeNodeGetParams(node, out);
}

/// `cudaKernelNodeParams` is laid out as the driver's struct is, but has the host's address.
fn launch(given: In<KernelNode>) -> Result<KernelNode> {
    let given = given.get()?;
    Ok(KernelNode {
        kernel: kernel(given.kernel)?,
        ..given
    })
}

fn read_launch(node: u64, out: In<KernelNode>) -> Result {
    cuGraphKernelNodeGetParams(node, out)?;
    let read = out.get()?;
    let kernel = registry().address_of(read.kernel).ok_or(INVALID_FUNCTION)?;
    Ok(out.as_out().put(KernelNode { kernel, ..read })?)
}

fn to_symbol(symbol: u64, from: u64, bytes: usize, offset: usize, kind: u32) -> Result<Copy3D> {
    BoxCopy::plain(into_symbol(symbol, offset, bytes, kind)?, from, bytes, kind)
}

fn from_symbol(to: u64, symbol: u64, bytes: usize, offset: usize, kind: u32) -> Result<Copy3D> {
    BoxCopy::plain(to, out_of_symbol(symbol, offset, bytes, kind)?, bytes, kind)
}

fn add_copy(out: Out<u64>, graph: u64, after: In<u64>, count: usize, copy: Copy3D) -> Result {
    cuGraphAddMemcpyNode(out, graph, after, count, (&copy).into(), 0)
}

fn read_copy(node: u64) -> Result<BoxCopy> {
    BoxCopy::of(get(|out: Out<Copy3D>| {
        cuGraphMemcpyNodeGetParams(node, In::at(out.address()))
    })?)
}

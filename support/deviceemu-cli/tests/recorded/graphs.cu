// Graphs that are built, captured, cloned and updated.
#include "say.h"

__global__ void add(int *to, int amount) { to[threadIdx.x] += amount; }
__global__ void sum(int *to, const int *from) { to[threadIdx.x] += from[threadIdx.x]; }
void CUDART_CB note(void *result) { SHOW(*(int *)result); }

void built(int *device, int *host, cudaStream_t stream) {
    cudaGraph_t graph, clone;
    cudaGraphExec_t runnable;
    cudaGraphNode_t fill, kernel, copy, tell, nodes[8], to[8];
    int amount = 5;
    void *arguments[] = {&device, &amount};
    cudaMemsetParams memset = {device, 0, 100, 4, 4, 1};
    cudaKernelNodeParams launch = {(void *)add, 1, 4, 0, arguments, nullptr}, read;
    cudaMemcpy3DParms download = {};
    download.srcPtr = make_cudaPitchedPtr(device, 16, 4, 1), download.dstPtr = make_cudaPitchedPtr(host, 16, 4, 1);
    download.extent = make_cudaExtent(16, 1, 1), download.kind = cudaMemcpyDeviceToHost;
    cudaHostNodeParams call = {note, host};
    SAY(cudaGraphCreate(&graph, 0));
    SAY(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &memset));
    SAY(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
    SAY(cudaGraphAddMemcpyNode(&copy, graph, &kernel, 1, &download));
    SAY(cudaGraphAddHostNode(&tell, graph, &copy, 1, &call));
    size_t count = 8;
    SAY(cudaGraphGetNodes(graph, nodes, &count));
    SHOW(count);
    SAY(cudaGraphGetRootNodes(graph, to, &count));
    SHOW(count == 1 && to[0] == fill);
    SAY(cudaGraphKernelNodeGetParams(kernel, &read));
    SHOW(read.func == (void *)add && read.blockDim.x == 4 && *(int *)read.kernelParams[1] == 5);
    SAY(cudaGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
    MUST(cudaGraphLaunch(runnable, stream)), MUST(cudaStreamSynchronize(stream));
    amount = 7;
    SAY(cudaGraphExecKernelNodeSetParams(runnable, kernel, &launch));
    MUST(cudaGraphLaunch(runnable, stream)), MUST(cudaStreamSynchronize(stream));
    SAY(cudaGraphExecMemcpyNodeSetParams1D(runnable, copy, host, device + 1, 4, cudaMemcpyDeviceToHost));
    SAY(cudaGraphExecDestroy(runnable));
    SAY(cudaGraphClone(&clone, graph));
    SAY(cudaGraphDestroy(graph));
    SAY(cudaGraphInstantiate(&runnable, clone));
    MUST(cudaGraphLaunch(runnable, stream)), MUST(cudaStreamSynchronize(stream));
}

cudaGraph_t capture(int *a, int *b, int amount, cudaStream_t main, cudaStream_t side) {
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    MUST(cudaEventCreate(&fork)), MUST(cudaEventCreate(&join));
    MUST(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    MUST(cudaEventRecord(fork, main)), MUST(cudaStreamWaitEvent(side, fork));
    MUST(cudaStreamGetCaptureInfo(side, &status));
    SHOW(status);
    add<<<1, 4, 0, main>>>(a, amount);
    add<<<1, 4, 0, side>>>(b, 10 * amount);
    MUST(cudaEventRecord(join, side)), MUST(cudaStreamWaitEvent(main, join));
    sum<<<1, 4, 0, main>>>(a, b);
    MUST(cudaStreamEndCapture(main, &graph));
    return graph;
}

int main() {
    int *a = zeros<int>(4), *b = zeros<int>(4), *host;
    cudaStream_t main, side;
    MUST(cudaMallocHost(&host, 16)), MUST(cudaStreamCreate(&main)), MUST(cudaStreamCreate(&side));
    built(zeros<int>(4), host, main);

    cudaGraphExec_t runnable;
    cudaGraphExecUpdateResultInfo info;
    cudaGraph_t graph = capture(a, b, 1, main, side), empty;
    size_t edges;
#if CUDART_VERSION >= 13000
    MUST(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
#else
    MUST(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
#endif
    SHOW(edges);
    SAY(cudaGraphInstantiateWithFlags(&runnable, graph));
    MUST(cudaGraphLaunch(runnable, main));
    print("once", a, 4);
    graph = capture(a, b, 2, main, side);
    SAY(cudaGraphExecUpdate(runnable, graph, &info));
    MUST(cudaGraphLaunch(runnable, main));
    print("updated", a, 4);
    MUST(cudaGraphCreate(&empty, 0));
    SAY(cudaGraphExecUpdate(runnable, empty, &info));
    SHOW(info.result);
    SAY(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
}

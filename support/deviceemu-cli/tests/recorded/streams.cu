// Streams, events and functions that run on the host.
#include "say.h"

__global__ void add(int *to, int amount) { to[threadIdx.x] += amount; }
void CUDART_CB note(void *total) { SHOW(*(int *)total); }
void CUDART_CB callback(cudaStream_t stream, cudaError_t error, void *expected) { SHOW(error), SHOW(stream == expected); }

int main() {
    cudaStream_t first, second;
    cudaEvent_t start, done, untimed;
    int *device = zeros<int>(4), *host, least, greatest, value;
    unsigned flags;
    float time = -1;
    MUST(cudaMallocHost(&host, 16));
    SAY(cudaStreamCreate(&first));
    SAY(cudaStreamCreateWithFlags(&second, 7));
    SAY(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    SAY(cudaStreamCreateWithPriority(&second, cudaStreamNonBlocking, greatest));
    SAY(cudaStreamGetFlags(second, &flags));
    SAY(cudaStreamGetPriority(second, &value));
    SHOW(flags), SHOW(value == greatest);
    SAY(cudaEventCreate(&start));
    SAY(cudaEventCreateWithFlags(&done, cudaEventBlockingSync));
    SAY(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SAY(cudaEventElapsedTime(&time, start, done));

    MUST(cudaEventRecord(start, first));
    add<<<1, 4, 0, first>>>(device, 1);
    MUST(cudaEventRecord(untimed, first));
    MUST(cudaStreamWaitEvent(second, untimed));
    add<<<1, 4, 0, second>>>(device, 20);
    MUST(cudaMemcpyAsync(host, device, 16, cudaMemcpyDeviceToHost, second));
    MUST(cudaLaunchHostFunc(second, note, host));
    MUST(cudaStreamAddCallback(second, callback, second, 0));
    MUST(cudaEventRecord(done, second));
    while (cudaEventQuery(done) == cudaErrorNotReady) {}
    SHOW(cudaPeekAtLastError());
    SAY(cudaStreamQuery(second));
    SAY(cudaEventSynchronize(done));
    SAY(cudaEventElapsedTime(&time, start, done));
    SHOW(time >= 0);
    SAY(cudaEventElapsedTime(&time, start, untimed));
    add<<<1, 4, 0, cudaStreamPerThread>>>(device, 300);
    add<<<1, 4, 0, cudaStreamLegacy>>>(device, 4000);
    print("sums", device, 4);
    SAY(cudaStreamAddCallback(second, callback, second, 1));
    SAY(cudaEventRecord(nullptr));
    SAY(cudaEventDestroy(start));
    SAY(cudaEventDestroy(nullptr));
    SAY(cudaStreamDestroy(first));
    SAY(cudaStreamDestroy(0));
}

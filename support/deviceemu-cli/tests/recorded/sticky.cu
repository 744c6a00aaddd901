// A fault in a kernel fails every later call.
#include "say.h"

__global__ void store(int *to) { *to = 1; }

int main() {
    int *memory = zeros<int>(1), value;
    store<<<1, 1>>>(nullptr);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SAY(cudaDeviceSynchronize());
    SAY(cudaMemcpy(&value, memory, 4, cudaMemcpyDeviceToHost));
    SAY(cudaMalloc(&memory, 4));
    LAUNCH(store<<<1, 1>>>(memory));
    SAY(cudaGetDevice(&value));
    SAY(cudaGetDeviceCount(&value));
    SAY(cudaSetDevice(0));
    SAY(cudaFree(nullptr));
    return 7;
}

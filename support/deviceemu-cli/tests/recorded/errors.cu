// Every error's name and words, the last error, and launches that are refused.
#include "say.h"
#include <thread>

__global__ void nothing() {}
__global__ void __launch_bounds__(64) small() {}
void not_a_kernel() {}

int main() {
    for (int code = -1; code <= 10001; code++) {
        const char *name = cudaGetErrorName((cudaError_t)code);
        if (code < 1 || !strncmp(name, "cuda", 4)) printf("%d %s: %s\n", code, name, cudaGetErrorString((cudaError_t)code));
    }

    void *memory;
    SHOW(cudaPeekAtLastError());
    SHOW(cudaMalloc(&memory, size_t(1) << 50));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaPeekAtLastError());
    std::thread([] { SHOW(cudaGetLastError()); }).join();
    SHOW(cudaSetDevice(99));
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());

    LAUNCH(nothing<<<1, 1024>>>());
    LAUNCH(nothing<<<1, 1025>>>());
    LAUNCH(nothing<<<0, 1>>>());
    LAUNCH(nothing<<<1, 0>>>());
    LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(nothing<<<1, dim3(32, 32, 2)>>>());
    LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    LAUNCH(nothing<<<1, 1, 48 * 1024 + 1>>>());
    LAUNCH(nothing<<<1, 1, size_t(1) << 20>>>());
    LAUNCH(small<<<1, 65>>>());
    SAY(cudaLaunchKernel((void *)not_a_kernel, 1, 1, nullptr));
    SAY(cudaLaunchKernel((void *)nullptr, 1, 1, nullptr));
    SAY(cudaLaunchKernel((void *)nothing, 1, 2000, nullptr));
    SAY(cudaLaunchKernel((void *)nothing, 1, 1, nullptr));
    cudaFuncAttributes attributes;
    SAY(cudaFuncGetAttributes(&attributes, (void *)not_a_kernel));
    SAY(cudaFuncGetAttributes(nullptr, (void *)nothing));
    SAY(cudaDeviceSynchronize());
    return 3;
}

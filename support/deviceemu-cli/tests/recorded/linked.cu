// nvcc: -rdc=true parts/scale.cu parts/report.cpp parts/twice.c
// Device code in two files, host code in C++ and C, and a kernel that launches another.
#include "say.h"

extern __device__ int factor;
__device__ int scaled(int value);
void scale_again(int *values);
void report(const int *device, int count);
extern "C" int twice(int value);

static __global__ void child(int *values) { values[threadIdx.x] += scaled(threadIdx.x); }

__global__ void parent(int *values) {
    for (int i = 0; i < 4; i++) values[i] = factor;
    child<<<1, 4>>>(values);
}

int main() {
    int *values = zeros<int>(4), ten = twice(5);
    SAY(cudaMemcpyToSymbol(factor, &ten, 4));
    parent<<<1, 1>>>(values);
    report(values, 4);
    scale_again(values);
    report(values, 4);
}

// nvcc: -arch=sm_80
// Each way to launch, a kernel's attributes, a grid's barrier, the device's heap, and halves.
#include "say.h"
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class T, int Step> __global__ void steps(T *out, T first) { out[threadIdx.x] = first + threadIdx.x * Step; }

__global__ void reverse(int *out) {
    extern __shared__ int cells[];
    cells[16000 + threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = cells[16003 - threadIdx.x];
}

__global__ void rotate(int *cells, int *out) {
    auto grid = cooperative_groups::this_grid();
    cells[blockIdx.x] = 10 * blockIdx.x;
    grid.sync();
    out[blockIdx.x] = cells[(blockIdx.x + 1) % gridDim.x];
}

struct Shape { __device__ virtual int area() const = 0; __device__ virtual ~Shape() {} };
struct Square : Shape { int side; __device__ Square(int side) : side(side) {} __device__ int area() const override { return side * side; } };
__global__ void make(Shape **shapes) { shapes[threadIdx.x] = new Square(threadIdx.x + 2); }
__global__ void measure(Shape **shapes, int *out) {
    out[threadIdx.x] = shapes[3 - threadIdx.x]->area();
    delete shapes[3 - threadIdx.x];
}

__global__ void halves(float *out, float x) {
    out[0] = __half2float(__hfma(__float2half(x), __float2half(3), __float2half(0.1f)));
    out[1] = __bfloat162float(__float2bfloat16(x) * __float2bfloat16(x) + __float2bfloat16(1));
    out[2] = __high2float(__hadd2(__floats2half2_rn(x, 2 * x), __float2half2_rn(1000)));
    out[3] = __low2float(__hmul2(__floats2bfloat162_rn(x, 2), __floats2bfloat162_rn(7, 1)));
}

int main() {
    int *out = zeros<int>(4), *cells = zeros<int>(4), first = 5, blocks, grid, block;
    float *floats = zeros<float>(4);
    steps<float, 2><<<1, 4>>>(floats, 0.5f);
    print("a template", floats, 4);
    void *arguments[] = {&out, &first};
    SAY(cudaLaunchKernel(steps<int, 3>, 1, 4, arguments));
    print("by pointer", out, 4);
    cudaLaunchConfig_t config = {};
    config.gridDim = 1, config.blockDim = 4;
    SAY(cudaLaunchKernelEx(&config, steps<int, 7>, out, 1));
    print("by a configuration", out, 4);

    cudaFuncAttributes is;
    LAUNCH(reverse<<<1, 4, 65536>>>(out));
    SAY(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
    SAY(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
    LAUNCH(reverse<<<1, 4, 65536>>>(out));
    print("reversed", out, 4);
    SAY(cudaFuncGetAttributes(&is, reverse));
    SHOW(is.sharedSizeBytes), SHOW(is.maxThreadsPerBlock), SHOW(is.maxDynamicSharedSizeBytes), SHOW(is.ptxVersion);
    SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, rotate, 1024, 0));
    SAY(cudaOccupancyMaxPotentialBlockSize(&grid, &block, rotate));
    SHOW(blocks), SHOW(block);

    void *both[] = {&cells, &out};
    SAY(cudaLaunchCooperativeKernel(rotate, 4, 1, both));
    print("rotated", out, 4);
    SAY(cudaLaunchCooperativeKernel(rotate, 100000, 1, both));

    Shape **shapes = zeros<Shape *>(4);
    make<<<1, 4>>>(shapes);
    measure<<<1, 4>>>(shapes, out);
    print("areas", out, 4);
    halves<<<1, 1>>>(floats, 1.37f);
    print("halves", floats, 4);
}

#pragma once

// This thread's number among all those of the launch.
__device__ inline int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

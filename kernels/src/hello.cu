// Chapter 1's kernels.

// ANCHOR: greet
extern "C" __global__ void greet() {
    printf("Hello from GPU thread %u\n", threadIdx.x);
}
// ANCHOR_END: greet

// ANCHOR: ids
extern "C" __global__ void ids() {
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    printf("block %u, thread %u: global id %u\n", blockIdx.x, threadIdx.x, id);
}
// ANCHOR_END: ids

// ANCHOR: places
extern "C" __global__ void places() {
    printf("block (%u, %u, %u), thread (%u, %u, %u)\n",
           blockIdx.x, blockIdx.y, blockIdx.z,
           threadIdx.x, threadIdx.y, threadIdx.z);
}
// ANCHOR_END: places

// ANCHOR: square
__device__ float square(float x) { return x * x; }

extern "C" __global__ void square_each(const float *input, float *output) {
    output[threadIdx.x] = square(input[threadIdx.x]);
}
// ANCHOR_END: square

// ANCHOR: store
extern "C" __global__ void store_one(int *place) {
    *place = 1;
}
// ANCHOR_END: store

// The block's last thread tells the size of a warp and of its block.
extern "C" __global__ void measure(int *sizes) {
    if (threadIdx.x == blockDim.x - 1) {
        sizes[0] = warpSize;
        sizes[1] = threadIdx.x + 1;
    }
}

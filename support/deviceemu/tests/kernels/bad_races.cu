// Planted races. findings/kernels.rs explains the marks.
#define KERNEL(name, ...) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)

KERNEL(no_barrier_between_warps, 1, 64, 64) {
    __shared__ int tile[64];
    tile[threadIdx.x] = in[threadIdx.x];        //~ race
    out[threadIdx.x] = tile[63 - threadIdx.x];  //~ race
}

KERNEL(no_barrier_inside_a_warp, 1, 32, 32) {
    __shared__ int tile[32];
    tile[threadIdx.x] = in[threadIdx.x];        //~ race
    out[threadIdx.x] = tile[31 - threadIdx.x];  //~ race
}

KERNEL(no_barrier_in_global, 1, 64, 64) {
    out[threadIdx.x] = in[threadIdx.x];          //~ race
    fresh[threadIdx.x] = out[63 - threadIdx.x];  //~ race
}

KERNEL(no_barrier_in_global_inside_a_warp, 1, 32, 32) {
    out[threadIdx.x] = in[threadIdx.x];         //~ race
    fresh[threadIdx.x] = out[threadIdx.x ^ 1];  //~ race
}

KERNEL(no_barrier_before_the_next_tile, 1, 64, 256) {
    __shared__ int tile[64];
    int sum = 0;
    for (int base = 0; base < n; base += 64) {
        tile[threadIdx.x] = in[base + threadIdx.x];  //~ race
        __syncthreads();
        sum += tile[63 - threadIdx.x];  //~ race
    }
    out[threadIdx.x] = sum;
}

KERNEL(no_barrier_after_clearing, 1, 256, 256) {
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;                            //~ race
    atomicAdd(&bins[in[threadIdx.x] & 31], 1);        //~ race
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

KERNEL(syncwarp_between_warps, 1, 64, 64) {
    __shared__ int tile[64];
    tile[threadIdx.x] = 0;
    __syncthreads();
    tile[threadIdx.x] = in[threadIdx.x];  //~ race
    __syncwarp();
    out[threadIdx.x] = tile[threadIdx.x ^ 32];  //~ race
}

KERNEL(syncwarp_of_half_the_lanes, 1, 32, 32) {
    __shared__ int tile[32];
    tile[threadIdx.x] = in[threadIdx.x];  //~ race
    __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
    out[threadIdx.x] = tile[threadIdx.x ^ 16];  //~ race
}

KERNEL(fence_for_a_barrier, 1, 64, 64) {
    __shared__ int tile[64];
    tile[threadIdx.x] = 0;
    __syncthreads();
    tile[threadIdx.x] = in[threadIdx.x];  //~ race
    __threadfence_block();
    out[threadIdx.x] = tile[63 - threadIdx.x];  //~ race
}

KERNEL(syncthreads_between_blocks, 2, 64, 128) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i];  //~ race
    __syncthreads();
    fresh[i] = out[n - 1 - i];  //~ race
}

KERNEL(volatile_warp_in_shared, 1, 64, 64) {
    __shared__ volatile int sums[64];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    if (t < 32)
        for (int step = 32; step; step /= 2) sums[t] += sums[t + step];  //~ race
    if (t == 0) *out = sums[0];
}

KERNEL(volatile_warp_in_global, 1, 32, 64) {
    volatile int* sums = out;
    for (int step = 16; step; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step];  //~ race
}

KERNEL(increment_global_inside_a_warp, 1, 32, 1) {
    (*out)++;  //~ race
}

KERNEL(increment_global_between_warps, 1, 64, 1) {
    if (threadIdx.x % 32 == 0) (*out)++;  //~ race
}

KERNEL(increment_global_between_blocks, 2, 1, 1) {
    (*out)++;  //~ race
}

KERNEL(increment_between_distant_blocks, 3000, 32, 1) {
    if (threadIdx.x == 0 && blockIdx.x % 2999 == 0) (*out)++;  //~ race
}

KERNEL(increment_shared_inside_a_warp, 1, 32, 32) {
    __shared__ int bins[32];
    bins[threadIdx.x] = 0;
    __syncthreads();
    bins[in[threadIdx.x] % 8]++;  //~ race
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

KERNEL(increment_shared_between_warps, 1, 64, 64) {
    __shared__ int bins[64];
    bins[threadIdx.x] = 0;
    __syncthreads();
    bins[threadIdx.x % 32]++;  //~ race
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

KERNEL(every_block_stores_its_own_answer, 4, 32, 4) {
    if (threadIdx.x == 0) *out = blockIdx.x;  //~ race
}

KERNEL(every_lane_stores_its_own_answer, 1, 32, 1) {
    *out = threadIdx.x;  //~ race
}

KERNEL(a_byte_inside_anothers_word, 1, 64, 1) {
    if (threadIdx.x == 0) *out = n;               //~ race
    if (threadIdx.x == 40) ((char*)out)[2] = 9;  //~ race
}

KERNEL(stencil_in_place_inside_a_warp, 1, 32, 34) {
    int i = threadIdx.x + 1;
    int sum = out[i - 1] + out[i + 1];  //~ race
    out[i] = sum + in[i];               //~ race
}

KERNEL(stencil_in_place_between_blocks, 4, 64, 258) {
    int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
    int sum = out[i - 1] + out[i + 1];  //~ race
    __syncthreads();
    out[i] = sum + in[i];  //~ race
}

KERNEL(stencil_in_place_in_shared, 1, 64, 64) {
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads();
    if (t > 0) tile[t] += tile[t - 1];  //~ race
    __syncthreads();
    out[t] = tile[t];
}

// The writer is itself the last of many readers: remembering one reader is not enough.
KERNEL(many_read_and_the_last_writes, 1, 128, 128) {
    fresh[threadIdx.x] = *out;            //~ race
    if (threadIdx.x == 127) *out = n;  //~ race
}

KERNEL(many_blocks_read_and_the_last_writes, 8, 1, 8) {
    fresh[blockIdx.x] = *out;          //~ race
    if (blockIdx.x == 7) *out = n;  //~ race
}

KERNEL(cleared_beside_atomics_between_blocks, 4, 64, 256) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) *out = 0;  //~ race
    __syncthreads();
    atomicAdd(out, in[i]);  //~ race
}

KERNEL(read_beside_atomics_in_global, 1, 32, 32) {
    atomicAdd(out, in[threadIdx.x]);        //~ race
    if (threadIdx.x == 31) *fresh = *out;  //~ race
}

KERNEL(read_beside_atomics_in_shared, 1, 64, 64) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    atomicAdd(&total, in[threadIdx.x]);   //~ race
    if (threadIdx.x == 0) *out = total;  //~ race
}

KERNEL(last_block_without_a_fence, 4, 1, 8) {
    out[2 + blockIdx.x] = in[blockIdx.x];  //~ race
    if (atomicAdd(out, 1) == gridDim.x - 1)
        out[1] = out[2] + out[3] + out[4] + out[5];  //~ race
}

KERNEL(lock_released_too_soon, 4, 1, 2) {
    while (atomicCAS(out, 0, 1) != 0) {}
    __threadfence();
    atomicExch(out, 0);
    out[1]++;  //~ race
}

KERNEL(a_different_lock_for_each_block, 2, 1, 3) {
    while (atomicCAS(out + blockIdx.x, 0, 1) != 0) {}
    __threadfence();
    out[2]++;  //~ race
    __threadfence();
    atomicExch(out + blockIdx.x, 0);
}

KERNEL(every_thread_clears_the_counter, 1, 64, 64) {
    __shared__ int count;
    count = 0;  //~ race
    if (threadIdx.x == n - 1) atomicAdd(&count, 1);  //~ race
    __syncthreads();
    out[threadIdx.x] = count;
}

KERNEL(volatile_reduction_in_the_last_block, 4, 32, 128) {
    __shared__ bool last;
    __shared__ volatile int sums[64];
    int t = threadIdx.x;
    if (t == 0) {
        __threadfence();
        last = atomicAdd(out, 1) == 3;
    }
    sums[t] = in[t], sums[t + 32] = 0;
    __syncthreads();
    if (!last) return;
    for (int step = 16; step; step /= 2) sums[t] += sums[t + step];  //~ race
}

KERNEL(volatile_reduction_after_a_fence_and_a_barrier, 1, 32, 32) {
    __shared__ volatile int sums[64];
    int t = threadIdx.x;
    sums[t] = in[t], sums[t + 32] = 0;
    __threadfence();
    __syncthreads();
    for (int step = 16; step; step /= 2) sums[t] += sums[t + step];  //~ race
}

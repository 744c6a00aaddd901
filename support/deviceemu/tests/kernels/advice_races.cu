// Races, each with the advice that it must get. findings/advice.rs explains `fixed`.
#define PARAMETERS int* out, const int* in, int* fresh, int n
#define KERNEL(name, ...) \
    template <bool fixed> __device__ __forceinline__ void name##_body(PARAMETERS); \
    extern "C" __global__ void name(PARAMETERS) { name##_body<false>(out, in, fresh, n); } \
    extern "C" __global__ void name##_fixed(PARAMETERS) { name##_body<true>(out, in, fresh, n); } \
    template <bool fixed> __device__ __forceinline__ void name##_body(PARAMETERS)

KERNEL(reverse_with_no_barrier, 1, 64, 64) {
    __shared__ int tile[64];
    tile[threadIdx.x] = in[threadIdx.x];  //~ race
    if (fixed) __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];  //~ race: put `__syncthreads()` between
}

KERNEL(reverse_in_lockstep, 1, 32, 32) {
    __shared__ volatile int tile[32];
    tile[threadIdx.x] = in[threadIdx.x];  //~ race
    if (fixed) __syncwarp();
    out[threadIdx.x] = tile[31 - threadIdx.x];  //~ race: `__syncwarp()`
}

// The first threads to race are in one warp, but `__syncwarp()` would not do.
KERNEL(stencil_with_no_barrier, 1, 64, 64) {
    __shared__ int tile[64];
    int t = threadIdx.x, sum = 0;
    tile[t] = in[t];  //~ race
    if (fixed) __syncthreads();
#pragma unroll 1
    for (int i = max(t - 1, 0); i < min(t + 2, n); i++) sum += tile[i];  //~ race: put `__syncthreads()` between
    out[t] = sum;
}

KERNEL(scan_in_place, 1, 64, 64) {
    __shared__ int run[64];
    int t = threadIdx.x;
    run[t] = in[t];
    __syncthreads();
    for (int gap = 1; gap < 64; gap *= 2) {
        if (fixed) {
            int add = t >= gap ? run[t - gap] : 0;
            __syncthreads();
            run[t] += add;
        } else if (t >= gap) {
            run[t] += run[t - gap];  //~ race: read into a variable, wait with `__syncthreads()`, then write
        }
        __syncthreads();
    }
    out[t] = run[t];
}

KERNEL(sum_by_a_tree_with_no_barriers, 1, 128, 128) {
    __shared__ int sums[128];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    for (int half = n / 2; half; half /= 2) {
        if (fixed) {
            int add = t < half ? sums[t + half] : 0;
            __syncthreads();
            if (t < half) sums[t] += add;
            __syncthreads();
        } else if (t < half) {
            sums[t] += sums[t + half];  //~ race: wait again before the next step
        }
    }
    if (t == 0) *out = sums[0];
}

KERNEL(square_with_one_barrier, 2x2, 8x8, 256) {
    __shared__ int left[8][8], upper[8][8];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 8 + x, row = blockIdx.y * 8 + y, sum = 0;
    for (int base = 0; base < 16; base += 8) {
        left[y][x] = in[row * 16 + base + x];         //~ race
        upper[y][x] = in[(base + y) * 16 + column];  //~ race
        __syncthreads();
        for (int k = 0; k < 8; k++) sum += left[y][k] * upper[k][x];  //~ race: a second `__syncthreads()` after line 77
        if (fixed) __syncthreads();
    }
    out[row * 16 + column] = sum;
}

KERNEL(histogram_by_increments, 2, 128, 256) {
    int* bin = out + in[blockIdx.x * 128 + threadIdx.x];
    if (fixed) atomicAdd(bin, 1);
    else ++*bin;  //~ race: use an atomic such as `atomicAdd`
}

KERNEL(copy_with_the_block_left_out, 2, 32, 64) {
    int i = blockIdx.x * 32 + threadIdx.x;
    out[fixed ? i : threadIdx.x] = in[i];  //~ race: differ only in `blockIdx.x`
}

KERNEL(reverse_in_place_between_blocks, 2, 32, 64) {
    int i = blockIdx.x * 32 + threadIdx.x;
    int* source = const_cast<int*>(in);
    int value = source[n - 1 - i];      //~ race
    (fixed ? out : source)[i] = value;  //~ race: write to a second buffer
}

KERNEL(sum_cleared_inside_the_kernel, 2, 32, 64) {
    int i = blockIdx.x * 32 + threadIdx.x;
    if (!fixed && i == 0) *out = 0;  //~ race: set it before the launch
    __syncthreads();
    atomicAdd(out, in[i]);  //~ race
}

KERNEL(sum_by_block_scope_atomics, 2, 32, 64) {
    int value = in[blockIdx.x * 32 + threadIdx.x];
    if (fixed) atomicAdd(out, value);
    else atomicAdd_block(out, value);  //~ race: use the device's
}

KERNEL(reverse_through_the_read_only_cache, 1, 64, 64) {
    fresh[threadIdx.x] = in[threadIdx.x];  //~ race
    __syncthreads();
    int* other = fresh + 63 - threadIdx.x;
    out[threadIdx.x] = fixed ? *other : __ldg(other);  //~ race: use a plain load
}

__device__ int tickets, mutex;

KERNEL(sum_by_the_last_block_with_no_fence, 4, 1, 4) {
    volatile int* parts = fresh;
    parts[blockIdx.x] = in[blockIdx.x];  //~ race
    if (fixed) __threadfence();
    if (atomicAdd(&tickets, 1) != gridDim.x - 1) return;
    for (int b = 0; b < n; b++) *out += parts[b];  //~ race: call `__threadfence()` before writing the flag
}

// Each block waits for the one before it. The compiler moves the plain load out of its loop.
KERNEL(sum_in_a_chain_of_plain_flags, 4, 1, 4) {
    static __device__ int done[5] = {1};
    int b = blockIdx.x; while (!(fixed ? +*(volatile int*)&done[b] : +done[b])) {}  //~ race
    __threadfence();
    *out += in[b];  //~ race: declare the flag `volatile`
    __threadfence();
    if (fixed) *(volatile int*)&done[b + 1] = 1; else done[b + 1] = 1;  //~ race
}

// A fence keeps the load in the loop, but does not make it volatile.
KERNEL(sum_in_a_chain_of_plain_flags_and_fences, 4, 1, 4) {
    static __device__ int done[5] = {1};
    int b = blockIdx.x; while (!(fixed ? +*(volatile int*)&done[b] : +done[b])) __threadfence();  //~ race
    __threadfence();
    *out += in[b];  //~ race: declare the flag `volatile`
    __threadfence();
    if (fixed) *(volatile int*)&done[b + 1] = 1; else done[b + 1] = 1;  //~ race
}

KERNEL(sum_under_a_lock_with_one_fence, 4, 1, 4) {
    while (atomicCAS(&mutex, 0, 1)) {}
    if (fixed) __threadfence();
    *out += in[blockIdx.x];  //~ race: call `__threadfence()` after reading the flag
    __threadfence();
    atomicExch(&mutex, 0);
}

KERNEL(sum_under_a_lock_with_no_fence, 4, 1, 4) {
    while (atomicCAS(&mutex, 0, 1)) {}
    if (fixed) __threadfence();
    *out += in[blockIdx.x];  //~ race: call `__threadfence()` on both sides
    if (fixed) __threadfence();
    atomicExch(&mutex, 0);
}

KERNEL(sum_under_a_lock_with_a_plain_unlock, 4, 1, 4) {
    while (atomicCAS(&mutex, 0, 1)) {}  //~ race
    __threadfence();
    atomicAdd(out, in[blockIdx.x]);
    __threadfence();
    if (fixed) atomicExch(&mutex, 0);
    else mutex = 0;  //~ race: write it with `atomicExch`
}

KERNEL(reverse_with_the_fence_before_the_barrier, 2, 64, 128) {
    fresh[blockIdx.x * 64 + threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];  //~ race
    if (fixed) __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicAdd(&tickets, 1) == gridDim.x - 1;
        __threadfence();
    }
    if (!__syncthreads_or(last)) return;
    for (int i = threadIdx.x; i < n; i += 64) out[i] = fresh[n - 1 - i];  //~ race: `__syncthreads()` if another thread writes the flag
}

KERNEL(sum_after_unlocking, 4, 1, 4) {
    while (atomicCAS(&mutex, 0, 1)) {}
    __threadfence();
    if (fixed) *out += in[blockIdx.x];
    __threadfence();
    atomicExch(&mutex, 0);
    if (!fixed) *out += in[blockIdx.x];  //~ race: move it before the fence
}

// Whoever adds the last value copies out the total, which is kept above a count of the values.
KERNEL(sum_read_again_after_a_swap, 2, 32, 64) {
    int add = in[blockIdx.x * 32 + threadIdx.x] * 128 + 1, seen = 0, guess;
    do {
        guess = seen;
        seen = atomicCAS(&tickets, guess, guess + add);  //~ race
    } while (seen != guess);
    int now = fixed ? seen + add : tickets;  //~ race: use the value that the atomic returned
    if (now % 128 == n) *out = now / 128;
}

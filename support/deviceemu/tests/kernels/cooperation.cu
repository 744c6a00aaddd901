// What threads do together, in four blocks of 64. No result depends on the schedule.
typedef unsigned long long u64;
typedef unsigned int u32;

#define ROW (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) extern "C" __global__ void test_##name(const ulonglong4* in, ulonglong2* out)
#define RESULT(r, s) out[ROW] = make_ulonglong2(r, s)
#define ALL 0xffffffffu

KERNEL(counting_barriers) {
    u64 a = in[ROW].x;
    int count = __syncthreads_count(a & 1);
    int all = __syncthreads_and(ROW != 70);
    int any = __syncthreads_or(ROW == 130);
    RESULT(count, 2 * !!all + !!any);
}

KERNEL(block_scan) {
    __shared__ u64 sums[64];
    int t = threadIdx.x;
    sums[t] = in[ROW].x;
    for (int step = 1; step < 64; step *= 2) {
        __syncthreads();
        u64 left = t >= step ? sums[t - step] : 0;
        __syncthreads();
        sums[t] += left;
    }
    __syncthreads();
    RESULT(sums[t], sums[63 - t]);
}

__device__ __noinline__ u64 swap_through(u64* tile, u64 x, int with) {
    tile[threadIdx.x] = x;
    __syncthreads();
    x = tile[threadIdx.x ^ with];
    __syncthreads();
    return x;
}

KERNEL(barrier_in_a_call) {
    __shared__ u64 tile[64];
    u64 first = swap_through(tile, in[ROW].x, 33);
    RESULT(first, swap_through(tile, first + 1, 7));
}

KERNEL(shuffles) {
    u64 a = in[ROW].x;
    double x = (int)a;
    for (int step = 16; step; step /= 2) x += __shfl_xor_sync(ALL, x, step);
    u64 moved = __shfl_up_sync(ALL, a, 3, 8) + __shfl_down_sync(ALL, a, 5, 16) + __shfl_sync(ALL, a, a & 63);
    RESULT(__double_as_longlong(x), moved);
}

KERNEL(shuffles_in_two_branches) {
    u32 a = in[ROW].x, got;
    if (threadIdx.x & 1) got = __shfl_xor_sync(ALL, a * 3, 1) + 1;
    else got = __shfl_xor_sync(ALL, a + 7, 1) * 5;
    RESULT(got, 0);
}

KERNEL(votes_and_matches) {
    u64 a = in[ROW].x;
    u32 chosen = __ballot_sync(ALL, a & 2), peers = 0;
    int same = 0;
    if (a & 2) {
        peers = __match_any_sync(chosen, a & 0x300000001);
        __match_all_sync(peers, (int)a & 4, &same);
    }
    RESULT(chosen | (u64)peers << 32, same + 2 * __any_sync(ALL, a % 32 == 0) + 4 * __all_sync(ALL, a % 32 != 1));
}

KERNEL(warp_exchange) {
    __shared__ u32 tile[64];
    u32 x = in[ROW].x;
    for (int step = 1; step < 32; step *= 2) {
        tile[threadIdx.x] = x;
        __syncwarp();
        x = x * 3 + tile[threadIdx.x ^ step];
        __syncwarp();
    }
    RESULT(x, 0);
}

KERNEL(contended_atomics) {
    __shared__ u32 cells[8];
    __shared__ u64 wide;
    __shared__ float real;
    __shared__ double precise;
    u64 a = in[ROW].x;
    if (threadIdx.x < 8) cells[threadIdx.x] = 5;
    if (threadIdx.x == 0) wide = real = precise = 0;
    __syncthreads();
    atomicAdd(cells, a);
    atomicSub(cells + 1, a);
    atomicMin((int*)cells + 2, (int)a);
    atomicMax_block(cells + 3, (u32)a);
    atomicXor(cells + 4, a);
    atomicInc(cells + 5, 10);
    atomicDec(cells + 6, 10);
    for (u32 seen = 5, old; (old = atomicCAS(cells + 7, seen, seen * ((u32)a | 1))) != seen;) seen = old;
    atomicAdd(&wide, a);
    atomicAdd(&real, (float)(a & 255));
    atomicAdd(&precise, (double)(u32)a);
    __syncthreads();
    RESULT(cells[threadIdx.x & 7], wide + (u64)real + (u64)precise);
}

__device__ u32 finished, lock, visits;
__device__ u64 partial[4];

KERNEL(last_block_finishes) {
    RESULT(0, 0);
    __syncthreads();
    if (threadIdx.x) return;
    partial[blockIdx.x] = in[ROW].x;
    __threadfence();
    if (atomicInc(&finished, 3) == 3) {
        __threadfence();
        volatile u64* sums = partial;
        out[0].x = sums[0] + sums[1] + sums[2] + sums[3];
    }
}

// The lock is tried a bounded number of times, so that the kernel surely ends.
KERNEL(lock_between_blocks) {
    u32 ticket = 0;
    for (int tries = 0; tries < 1000000 && !ticket; tries++) {
        if (atomicCAS(&lock, 0, 1) == 0) {
            __threadfence();
            ticket = ++*(volatile u32*)&visits;
            __threadfence();
            atomicExch(&lock, 0);
        }
    }
    out[(ticket - 1) % 256] = make_ulonglong2(ticket, 0);
}

// Correct kernels that use atomics, fences and locks. The first word of a name says what it
// computes: see findings/correct.rs.
#define KERNEL(name, ...) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)
#define INDEX (int)(blockIdx.x * blockDim.x + threadIdx.x)

__device__ int mutex, bucket_locks[256], ready[16];
__device__ unsigned tickets, serving;

__device__ void lock(int* m) {
    while (atomicCAS(m, 0, 1) != 0) {}
    __threadfence();
}

__device__ void unlock(int* m) {
    __threadfence();
    atomicExch(m, 0);
}

KERNEL(histogram_in_shared, 4, 96, 1009) {
    __shared__ int bins[256];
    for (int b = threadIdx.x; b < 256; b += blockDim.x) bins[b] = 0;
    __syncthreads();
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x) atomicAdd(&out[b], bins[b]);
}

KERNEL(histogram_aggregated_by_match, 4, 256, 1000) {
    if (INDEX >= n) return;
    unsigned peers = __match_any_sync(__activemask(), in[INDEX]);
    if (threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(&out[in[INDEX]], __popc(peers));
}

KERNEL(count_and_compact_with_aggregated_atomics, 4, 256, 1000) {
    if (INDEX < n && in[INDEX] % 2) {
        unsigned mask = __activemask();
        int lane = threadIdx.x % 32, leader = __ffs(mask) - 1, base = 0;
        if (lane == leader) base = atomicAdd(out, __popc(mask));
        fresh[__shfl_sync(mask, base, leader) + __popc(mask & ((1u << lane) - 1))] = in[INDEX];
    }
}

KERNEL(copy_from_a_work_queue, 4, 64, 1000) {
    for (unsigned i; (i = atomicAdd(&tickets, 1)) < n;) out[i] = in[i];
}

KERNEL(sum_under_a_lock_for_each_block, 40, 32, 40) {
    if (threadIdx.x) return;
    lock(&mutex);
    *out += in[blockIdx.x];
    unlock(&mutex);
}

KERNEL(sum_under_a_lock_for_each_thread, 3, 64, 192) {
    lock(&mutex);
    *out += in[INDEX];
    unlock(&mutex);
}

KERNEL(sum_with_the_work_inside_the_spin, 2, 64, 128) {
    for (bool done = false; !done;) {
        if (atomicExch(&mutex, 1) == 0) {
            __threadfence();
            *(volatile int*)out += in[INDEX];
            __threadfence();
            atomicExch(&mutex, 0);
            done = true;
        }
    }
}

KERNEL(sum_under_a_ticket_lock, 2, 40, 80) {
    unsigned mine = atomicAdd(&tickets, 1);
    while (atomicAdd(&serving, 0) != mine) __nanosleep(20);
    __threadfence();
    *out += in[INDEX];
    __threadfence();
    atomicAdd(&serving, 1);
}

KERNEL(sum_under_a_lock_in_shared, 2, 64, 128) {
    __shared__ int held, total;
    if (threadIdx.x == 0) held = total = 0;
    __syncthreads();
    while (atomicCAS(&held, 0, 1) != 0) {}
    __threadfence_block();
    total += in[INDEX];
    __threadfence_block();
    atomicExch(&held, 0);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(out, total);
}

KERNEL(histogram_with_a_lock_held_for_the_block, 4, 256, 1024) {
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[in[INDEX]], 1);
    if (threadIdx.x == 0) lock(&mutex);
    __syncthreads();
    out[threadIdx.x] += bins[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) unlock(&mutex);
}

// A hash table of chains. Each insertion counts its chain, through nodes that other blocks wrote.
KERNEL(histogram_in_a_hash_table_with_locks, 4, 128, 512) {
    static __device__ int heads[256];
    int key = in[INDEX], length = 0;
    lock(&bucket_locks[key]);
    fresh[INDEX] = heads[key];
    heads[key] = INDEX + 1;
    for (int node = heads[key]; node; node = fresh[node - 1]) length++;
    out[key] = length;
    unlock(&bucket_locks[key]);
}

KERNEL(sum_by_compare_and_swap, 3, 64, 192) {
    int seen = atomicAdd(out, 0);
    for (int old; (old = atomicCAS(out, seen, seen + in[INDEX])) != seen;) seen = old;
}

KERNEL(sum_finished_by_the_last_blocks_thread, 50, 32, 50) {
    if (threadIdx.x) return;
    fresh[blockIdx.x] = in[blockIdx.x];
    __threadfence();
    if (atomicAdd(&tickets, 1) == gridDim.x - 1) {
        __threadfence();
        for (int b = 0; b < gridDim.x; b++) *out += fresh[b];
    }
}

// As in the programming guide, with volatile loads and no fence on the reading side.
KERNEL(sum_finished_by_the_whole_last_block, 50, 64, 50) {
    __shared__ bool last;
    volatile int* partial = fresh;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = in[blockIdx.x];
        __threadfence();
        last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (last) {
        if (threadIdx.x < gridDim.x) atomicAdd(out, partial[threadIdx.x]);
        if (threadIdx.x == 0) tickets = 0;
    }
}

KERNEL(reverse_by_the_last_block, 6, 64, 384) {
    fresh[INDEX] = in[INDEX];
    __threadfence();
    __syncthreads();
    if (!__syncthreads_or(threadIdx.x == 0 && atomicAdd(&tickets, 1) == gridDim.x - 1)) return;
    __threadfence();
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = fresh[n - 1 - i];
}

KERNEL(reverse_after_a_barrier_of_the_grid, 6, 64, 384) {
    fresh[INDEX] = in[INDEX];
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&tickets, 1);
        while (atomicAdd(&tickets, 0) < gridDim.x) {}
        __threadfence();
    }
    __syncthreads();
    out[INDEX] = fresh[n - 1 - INDEX];
}

KERNEL(copy_when_a_later_block_sets_a_flag, 16, 1, 16) {
    int b = blockIdx.x;
    if (b == gridDim.x - 1) {
        for (int i = 0; i < n; i++) fresh[i] = in[i];
        __threadfence();
        atomicExch(ready, 1);
    }
    while (atomicAdd(ready, 0) == 0) {}
    __threadfence();
    out[b] = fresh[b];
}

KERNEL(copy_when_a_later_lane_sets_a_flag, 1, 32, 1) {
    if (threadIdx.x == 0) {
        while (atomicOr(ready, 0) == 0) {}
        __threadfence();
        *out = *fresh;
    } else if (threadIdx.x == 31) {
        *fresh = *in;
        __threadfence();
        atomicExch(ready, 1);
    }
}

KERNEL(scan_handed_from_block_to_block, 16, 1, 16) {
    int b = blockIdx.x;
    if (b > 0)
        while (atomicAdd(&ready[b - 1], 0) == 0) {}
    __threadfence();
    out[b] = in[b] + (b > 0 ? out[b - 1] : 0);
    __threadfence();
    atomicExch(&ready[b], 1);
}

KERNEL(sum_by_compare_and_swap_in_shared, 1, 128, 128) {
    __shared__ int sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    int old = sum, assumed;
    do {
        assumed = old;
        old = atomicCAS(&sum, assumed, assumed + in[threadIdx.x]);
    } while (old != assumed);
    __syncthreads();
    if (threadIdx.x == 0) *out = sum;
}

__device__ int blocks_arrived;

KERNEL(copy_after_polling_between_barriers, 40, 64, 2560) {
    __shared__ bool all_here;
    if (threadIdx.x == 0) atomicAdd(&blocks_arrived, 1);
    for (bool go = false; !go; __syncthreads()) {
        if (threadIdx.x == 0) all_here = atomicAdd(&blocks_arrived, 0) == gridDim.x;
        __syncthreads();
        go = all_here;
    }
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i];
}

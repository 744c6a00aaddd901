// Mistakes with asynchronous copies and mbarriers. findings/advice.rs explains `fixed`.
// nvrtc: -arch=compute_90
#define PARAMETERS int* out, const int* in, int* fresh, int n
#define KERNEL(name, ...) \
    template <bool fixed> __device__ __forceinline__ void name##_body(PARAMETERS); \
    extern "C" __global__ void name(PARAMETERS) { name##_body<false>(out, in, fresh, n); } \
    extern "C" __global__ void name##_fixed(PARAMETERS) { name##_body<true>(out, in, fresh, n); } \
    template <bool fixed> __device__ __forceinline__ void name##_body(PARAMETERS)

#define AT(p) "r"((unsigned)__cvta_generic_to_shared(p))
#define PTX(text, ...) asm volatile(text :: __VA_ARGS__ : "memory")
#define COMMIT() PTX("cp.async.commit_group;")
#define WAIT(newest) PTX("cp.async.wait_group %0;", "n"(newest))
#define INIT(barrier, count) PTX("mbarrier.init.shared.b64 [%0], %1;", AT(barrier), "r"(count))
#define ARRIVE(barrier) PTX("mbarrier.arrive.shared.b64 _, [%0];", AT(barrier))
#define EXPECT(barrier, bytes) PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", AT(barrier), "r"(bytes))
#define LOAD(to, from, bytes, barrier) \
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", \
        AT(to), "l"(from), "r"(bytes), AT(barrier))
#define STORE(to, from, bytes) \
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;", \
        "l"(to), AT(from), "r"(bytes))
#define AWAIT_FOR(barrier, parity, tries) \
    PTX("{.reg .pred p; .reg .u32 n; mov.u32 n, 0; AGAIN: add.u32 n, n, 1; setp.gt.u32 p, n, %2; @p trap;" \
        "mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN;}", AT(barrier), "r"(parity), "n"(tries))
#define AWAIT(barrier, parity) AWAIT_FOR(barrier, parity, 1 << 30)

// A finding names the line that calls such a function.
__device__ void copy(int* to, const int* from) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: AT(to), "l"(from) : "memory");
}

// The compiler puts this instruction on the line of the last call among its operands.
__device__ unsigned address(const void* p) { return __cvta_generic_to_shared(p); }
__device__ void copy_on_three_lines(int* to, const int* from) {
    asm volatile("cp.async.ca.shared.global"
                 " [%0], [%1], 4;"
                 :: "r"(address(to)), "l"(from) : "memory");
}

#define TILE __shared__ __align__(16) int tile[128]; int t = threadIdx.x
#define BARRIERS(first, second) \
    __shared__ unsigned long long full, empty; \
    if (t == 0) { INIT(&full, first); INIT(&empty, second); } \
    __syncthreads()

KERNEL(copy_with_no_wait, 1, 64, 64) {
    TILE;
    copy(tile + t, in + t);  //~ race
    COMMIT();
    if (fixed) WAIT(0);
    out[t] = tile[t];  //~ race: wait for it first
}

KERNEL(copy_by_a_long_statement_with_no_wait, 1, 64, 64) {
    TILE;
    copy_on_three_lines(tile + t, in + t);  //~ race
    COMMIT();
    if (fixed) WAIT(0);
    out[t] = tile[t];  //~ race: wait for it first
}

KERNEL(reverse_with_a_barrier_for_a_wait, 1, 64, 64) {
    TILE;
    copy(tile + t, in + t);  //~ race
    COMMIT();
    if (fixed) WAIT(0);
    __syncthreads();
    out[t] = tile[63 - t];  //~ race: wait for it first
}

KERNEL(copy_with_no_commit, 1, 64, 64) {
    TILE;
    copy(tile + t, in + t);  //~ race
    if (fixed) COMMIT();
    WAIT(0);
    out[t] = tile[t];  //~ race: put `cp.async.commit_group` after it
}

KERNEL(copy_with_one_group_too_many, 1, 64, 128) {
    TILE;
    copy(tile + t, in + t);
    COMMIT();
    copy(tile + 64 + t, in + 64 + t);  //~ race
    COMMIT();
    WAIT(1);
    out[t] = tile[t];
    if (fixed) WAIT(0);
    out[64 + t] = tile[64 + t];  //~ race: make N smaller
}

KERNEL(reverse_with_a_wait_but_no_barrier, 1, 32, 32) {
    TILE;
    copy(tile + t, in + t);  //~ race
    PTX("cp.async.wait_all;");
    if (fixed) __syncthreads();
    out[t] = tile[31 - t];  //~ race: after the wait, put `__syncthreads()`
}

KERNEL(reverse_with_a_refill_too_soon, 1, 64, 256) {
    TILE;
#pragma unroll 1
    for (int first = 0; first < n; first += 64) {
        copy(tile + t, in + first + t);  //~ race
        PTX("cp.async.wait_all;");
        __syncthreads();
        out[n - 64 - first + t] = tile[63 - t];  //~ race: meant to come first, put a barrier
        if (fixed) __syncthreads();
    }
}

KERNEL(copy_of_unwritten_memory, 1, 64, 64) {
    TILE;
    copy(tile + t, (fixed ? in : fresh) + t);  //~ uninitialized
    PTX("cp.async.wait_all;");
    if (tile[t] >= 0) out[t] = in[t];  //~ uninitialized: before
}

KERNEL(reverse_with_copies_that_an_mbarrier_misses, 1, 64, 64) {
    TILE;
    BARRIERS(64, 1);
    copy(tile + t, in + t);  //~ race
    if (fixed) PTX("cp.async.mbarrier.arrive.shared.b64 [%0];", AT(&full));
    ARRIVE(&full);
    AWAIT(&full, 0);
    out[t] = tile[63 - t];  //~ race: `cp.async.mbarrier.arrive`
}

KERNEL(reverse_with_an_arrival_too_soon, 1, 64, 64) {
    TILE;
    BARRIERS(64, 1);
    if (!fixed) ARRIVE(&full);
    tile[t] = in[t];  //~ race
    if (fixed) ARRIVE(&full);
    AWAIT(&full, 0);
    out[t] = tile[63 - t];  //~ race: between the two accesses
}

KERNEL(copy_in_bulk_with_no_wait, 1, 64, 64) {
    TILE;
    BARRIERS(1, 1);
    if (t == 0) EXPECT(&full, 256);
    if (t == 0) LOAD(tile, in, 256, &full);  //~ race
    __syncthreads();
    if (fixed) AWAIT(&full, 0);
    out[t] = tile[t];  //~ race: wait on the copy's mbarrier first
}

KERNEL(copy_in_bulk_with_one_thread_waiting, 1, 64, 64) {
    TILE;
    BARRIERS(1, 1);
    if (t == 0) EXPECT(&full, 256);
    if (t == 0) LOAD(tile, in, 256, &full);  //~ race
    if (t == 0) AWAIT(&full, 0);
    if (fixed) __syncthreads();
    out[t] = tile[t];  //~ race: put `__syncthreads()` after that wait
}

KERNEL(copy_in_bulk_with_one_parity, 1, 32, 64) {
    TILE;
    BARRIERS(1, 1);
#pragma unroll 1
    for (int round = 0; round < 2; round++) {
        if (t == 0) EXPECT(&full, 128);
        if (t == 0) LOAD(tile, in + 32 * round, 128, &full);
        AWAIT(&full, fixed ? round : 0);  //~ hang: check the parity
        out[32 * round + t] = tile[t];
        __syncthreads();
    }
}

KERNEL(copy_in_bulk_expecting_too_much, 1, 64, 64) {
    TILE;
    BARRIERS(1, 1);
    if (t == 0) EXPECT(&full, fixed ? 256 : 512);
    if (t == 0) LOAD(tile, in, 256, &full);
    AWAIT(&full, 0);  //~ hang: 256 bytes never come
    out[t] = tile[t];
}

KERNEL(copy_in_bulk_expecting_too_little_and_giving_up, 1, 64, 64) {
    TILE;
    BARRIERS(1, 1);
    if (t == 0) EXPECT(&full, fixed ? 256 : 64);
    if (t == 0) LOAD(tile, in, 256, &full);
    AWAIT_FOR(&full, 0, 100);  //~ hang: 192 bytes more came
    out[t] = tile[t];
}

KERNEL(copy_in_bulk_expecting_one_of_two, 1, 64, 64) {
    TILE;
    BARRIERS(1, 1);
    if (t == 0) EXPECT(&full, fixed ? 256 : 128);
    if (t == 0) LOAD(tile, in, 128, &full);
    if (t == 0) LOAD(tile + 32, in + 32, 128, &full);  //~ race
    AWAIT(&full, 0);
    out[t] = tile[t];  //~ race: counts the bytes of every copy
}

KERNEL(copy_in_bulk_that_every_thread_expects, 1, 64, 64) {
    TILE;
    BARRIERS(1, 1);
    if (!fixed || t == 0) EXPECT(&full, 256);  //~ divergent-barrier: let just one thread run it
    if (t == 0) LOAD(tile, in, 256, &full);
    AWAIT(&full, 0);
    out[t] = tile[t];
}

// The first warp reads before the second has started the copy.
KERNEL(copy_in_bulk_with_the_wrong_first_parity, 1, 64, 32) {
    TILE;
    BARRIERS(1, 1);
    if (t == 32) EXPECT(&full, 128);
    if (t == 32) LOAD(tile, in, 128, &full);  //~ race
    if (t >= 32) return;
    AWAIT(&full, fixed ? 0 : 1);
    out[t] = tile[t];  //~ race: check its parity
}

KERNEL(copy_with_too_few_arrivals, 1, 64, 64) {
    int t = threadIdx.x;
    BARRIERS(fixed ? 2 : 64, 1);
    if (t % 32 == 0) ARRIVE(&full);
    AWAIT(&full, 0);  //~ hang: too few threads arrive
    out[t] = in[t];
}

// Two arrivals end two phases, so the parity is back where it began.
KERNEL(copy_with_too_many_arrivals, 1, 32, 32) {
    int t = threadIdx.x;
    BARRIERS(fixed ? 2 : 1, 1);
    if (t < 2) ARRIVE(&full);
    __syncthreads();
    AWAIT(&full, 0);  //~ hang: no more threads arrive than
    out[t] = in[t];
}

KERNEL(copy_with_no_barrier_after_the_init, 1, 64, 64) {
    __shared__ unsigned long long full;
    if (threadIdx.x == 0) INIT(&full, 64);
    if (fixed) __syncthreads();
    ARRIVE(&full);  //~ uninitialized: put `__syncthreads()` after that
    out[threadIdx.x] = in[threadIdx.x];
}

KERNEL(copy_in_bulk_of_an_odd_size, 1, 32, 32) {
    TILE;
    BARRIERS(1, 1);
    if (t == 0) EXPECT(&full, 128);
    if (t == 0) LOAD(tile, in, fixed ? 4 * n : 4 * n - 4, &full);  //~ misaligned: a multiple of 16
    AWAIT(&full, 0);
    out[t] = tile[t];
}

// The last warp is the producer.
KERNEL(copy_through_a_tile_that_is_released_too_soon, 2, 96, 512) {
    TILE;
    BARRIERS(1, 64);
#pragma unroll 1
    for (int round = 0; round < 4; round++) {
        int first = 256 * blockIdx.x + 64 * round;
        if (t == 64) {
            AWAIT(&empty, round % 2 ^ 1);
            EXPECT(&full, 256);
            LOAD(tile, in + first, 256, &full);  //~ race
        } else if (t < 64) {
            AWAIT(&full, round % 2);
            if (!fixed) ARRIVE(&empty);
            out[first + t] = tile[t];  //~ race: on an mbarrier that they then arrive at
            if (fixed) ARRIVE(&empty);
        }
    }
}

KERNEL(copy_out_with_no_proxy_fence, 1, 64, 64) {
    TILE;
    tile[t] = in[t];  //~ race
    if (fixed) PTX("fence.proxy.async.shared::cta;");
    __syncthreads();
    if (t == 0) STORE(out, tile, 256);  //~ race: `fence.proxy.async`
    PTX("cp.async.bulk.wait_group 0;");
}

KERNEL(copy_out_with_no_proxy_fence_in_any_thread, 1, 64, 64) {
    TILE;
    tile[t] = in[t];  //~ race
    __syncthreads();
    if (fixed && t == 63) PTX("fence.proxy.async;");
    __syncthreads();
    if (t == 0) STORE(out, tile, 256);  //~ race: `fence.proxy.async`
    PTX("cp.async.bulk.wait_group 0;");
}

KERNEL(copy_out_of_a_tile_that_is_refilled, 1, 64, 128) {
    TILE;
#pragma unroll 1
    for (int first = 0; first < n; first += 64) {
        tile[t] = in[first + t];  //~ race: `cp.async.bulk.wait_group N`
        PTX("fence.proxy.async;");
        __syncthreads();
        if (t == 0) STORE(out + first, tile, 256);  //~ race
        if (fixed) PTX("cp.async.bulk.wait_group.read 0;");
        __syncthreads();
    }
}

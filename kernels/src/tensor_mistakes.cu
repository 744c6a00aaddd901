// Chapter 13: three mistakes with asynchronous copies. Run them on the emulator only.
// In each, one block of 64 threads should reverse each row of 64 values.
// nvrtc: -arch=compute_90

__device__ unsigned shared_address(const void *pointer) {
    return __cvta_generic_to_shared(pointer);
}

__device__ void copy_and_commit(int *to, const int *from) {
    unsigned cell = shared_address(to);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;"
                 :: "r"(cell), "l"(from) : "memory");
}

__device__ void wait_for_my_copies() {
    asm volatile("cp.async.wait_group 0;" ::: "memory");
}

// ANCHOR: no_wait
extern "C" __global__ void no_wait(const int *in, int *out, int rows) {
    __shared__ int tile[64];
#pragma unroll 1
    for (int i = threadIdx.x; i < 64 * rows; i += 64) {
        copy_and_commit(&tile[threadIdx.x], &in[i]);
        __syncthreads();
        out[i] = tile[63 - threadIdx.x];
        wait_for_my_copies();
        __syncthreads();
    }
}
// ANCHOR_END: no_wait

// ANCHOR: early_refill
extern "C" __global__ void early_refill(const int *in, int *out, int rows) {
    __shared__ int tile[64];
#pragma unroll 1
    for (int i = threadIdx.x; i < 64 * rows; i += 64) {
        copy_and_commit(&tile[threadIdx.x], &in[i]);
        wait_for_my_copies();
        __syncthreads();
        out[i] = tile[63 - threadIdx.x];
    }
}
// ANCHOR_END: early_refill

__device__ void init_for_one_arrival(unsigned long long &barrier) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;"
                 :: "r"(shared_address(&barrier)) : "memory");
}

__device__ void copy_row(int *to, const int *from, unsigned long long &barrier) {
    unsigned tile = shared_address(to), full = shared_address(&barrier);
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 256;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], 256, [%2];"
                 :: "r"(tile), "l"(from), "r"(full) : "memory");
}

__device__ void wait(unsigned long long &barrier, unsigned phase) {
    unsigned address = shared_address(&barrier), parity = phase % 2;
    asm volatile("{ .reg .pred ended; AGAIN: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1;"
                 "  @!ended bra AGAIN; }"
                 :: "r"(address), "r"(parity) : "memory");
}

// ANCHOR: wrong_phase
extern "C" __global__ void wrong_phase(const int *in, int *out, int rows) {
    __shared__ __align__(16) int tile[64];
    __shared__ unsigned long long full;
    if (threadIdx.x == 0)
        init_for_one_arrival(full);
#pragma unroll 1
    for (int row = 0; row < rows; row++) {
        __syncthreads();
        if (threadIdx.x == 0)
            copy_row(tile, &in[64 * row], full);
        wait(full, 0);
        out[64 * row + threadIdx.x] = tile[63 - threadIdx.x];
    }
}
// ANCHOR_END: wrong_phase

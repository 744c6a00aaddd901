// nvcc: -arch=sm_80
// Asynchronous copies and tensor cores, through NVIDIA's headers.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <mma.h>
#include "say.h"

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
using namespace nvcuda;
constexpr int THREADS = 64, ROUNDS = 5;

// Each of these adds up, for each thread, what its opposite copies.
__device__ void by_group(const int *in, int *out) {
    __shared__ int tile[THREADS];
    auto block = cg::this_thread_block();
    for (int round = 0; round < ROUNDS; round++) {
        cg::memcpy_async(block, tile, in + round * THREADS, sizeof tile);
        cg::wait(block);
        out[threadIdx.x] += tile[THREADS - 1 - threadIdx.x];
        block.sync();
    }
}

__device__ void by_barrier(const int *in, int *out) {
    __shared__ alignas(16) int tile[THREADS];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cg::this_thread_block();
    if (threadIdx.x == 0) init(&barrier, THREADS);
    block.sync();
    for (int round = 0; round < ROUNDS; round++) {
        cuda::memcpy_async(block, tile, in + round * THREADS, cuda::aligned_size_t<16>(sizeof tile), barrier);
        barrier.arrive_and_wait();
        out[threadIdx.x] += tile[THREADS - 1 - threadIdx.x];
        barrier.arrive_and_wait();
    }
}

__device__ void by_pipeline(const int *in, int *out) {
    __shared__ int tiles[2][THREADS];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int round = 0, fetched = 0; round < ROUNDS; round++) {
        for (; fetched < min(ROUNDS, round + 2); fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tiles[fetched % 2], in + fetched * THREADS, sizeof tiles[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        out[threadIdx.x] += tiles[round % 2][THREADS - 1 - threadIdx.x];
        pipeline.consumer_release();
    }
}

__device__ void by_own_pipeline(const int *in, int *out) {
    __shared__ int tiles[ROUNDS][THREADS];
    auto pipeline = cuda::make_pipeline();
    for (int round = 0; round < ROUNDS; round++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(&tiles[round][threadIdx.x], in + round * THREADS + threadIdx.x, sizeof(int), pipeline);
        pipeline.producer_commit();
    }
    for (int round = 0; round < ROUNDS; round++) {
        pipeline.consumer_wait();
        __syncthreads();
        out[threadIdx.x] += tiles[round][THREADS - 1 - threadIdx.x];
        pipeline.consumer_release();
    }
}

// The library waits for ever. So a second block traps in the end, and a mistake cannot hang the card.
template <void work(const int *, int *)> __global__ void watched(const int *in, int *out) {
    if (blockIdx.x == 0) {
        work(in, out);
        __syncthreads();
        atomicExch(out + THREADS, 1);
    }
    for (int tries = 0; threadIdx.x == 0 && !atomicAdd(out + THREADS, 0); tries++)
        if (tries > 1 << 22) __trap();
}

// Squares 16 by 16 numbers, which go through shared memory as `Stored`.
template <class Stored, class Factor, int K> __global__ void square(const int *in, float *out) {
    __shared__ alignas(32) Stored tile[256];
    for (int i = threadIdx.x; i < 256; i += 32) tile[i] = in[i] / 7.0f;
    __syncwarp();
    wmma::fragment<wmma::matrix_a, 16, 16, K, Factor, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, K, Factor, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, K, float> sums;
    wmma::fill_fragment(sums, 0);
    for (int k = 0; k < 16; k += K) {
        wmma::load_matrix_sync(a, tile + k, 16);
        wmma::load_matrix_sync(b, tile + 16 * k, 16);
        if constexpr (K == 8) for (auto &x : a.x) x = wmma::__float_to_tf32(x);
        wmma::mma_sync(sums, a, b, sums);
    }
    wmma::store_matrix_sync(out, sums, 16, wmma::mem_col_major);
}

int main() {
    std::vector<int> numbers(THREADS * ROUNDS);
    for (size_t i = 0; i < numbers.size(); i++) numbers[i] = i * i % 101 - 50;
    int *in = zeros<int>(numbers.size());
    MUST(cudaMemcpy(in, numbers.data(), 4 * numbers.size(), cudaMemcpyHostToDevice));
    for (auto kernel : {watched<by_group>, watched<by_barrier>, watched<by_pipeline>, watched<by_own_pipeline>}) {
        int *out = zeros<int>(THREADS + 1);
        kernel<<<2, THREADS>>>(in, out);
        print("sums", out, THREADS);
    }
    for (auto kernel : {square<half, half, 16>, square<nv_bfloat16, nv_bfloat16, 16>, square<float, wmma::precision::tf32, 8>}) {
        float *out = zeros<float>(256);
        kernel<<<1, 32>>>(in, out);
        print("square", out + 120, 24);
    }
}

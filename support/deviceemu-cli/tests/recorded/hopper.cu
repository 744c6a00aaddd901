// nvcc: -gencode=arch=compute_90a,code=sm_90a
// A product with ragged edges: one warp makes tensor copies, and a warpgroup multiplies them.
#include <cuda.h>
#include <cuda/barrier>
#include <cuda/ptx>
#include <cuda_fp16.h>
#include "say.h"

#pragma nv_diag_suppress static_var_with_dynamic_init
using Barrier = cuda::barrier<cuda::thread_scope_block>;
namespace bulk = cuda::device::experimental;
// A is M by K, and B is N by K.
constexpr int M = 100, N = 12, K = 300, PITCH = 304, STAGES = 2, STEPS = (K + 63) / 64;

__device__ unsigned long long describe(const half *tile) {
    return (__cvta_generic_to_shared(tile) & 0x3FFFF) >> 4 | 64ull << 32 | 1ull << 62;
}

// It traps in the end, so that a mistake cannot hang the card.
__device__ void await(Barrier &barrier, int parity) {
    for (int tries = 0; !cuda::ptx::mbarrier_test_wait_parity(cuda::device::barrier_native_handle(barrier), parity); tries++)
        if (tries > 1 << 22) __trap();
}

__global__ void multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float *c) {
    __shared__ alignas(1024) half rows[STAGES][64 * 64], columns[STAGES][16 * 64];
    __shared__ Barrier full[STAGES], empty[STAGES];
    int t = threadIdx.x;
    if (t < STAGES) init(&full[t], 1), init(&empty[t], 1);
    bulk::fence_proxy_async_shared_cta();
    __syncthreads();
    float d[8];
    for (int step = 0; step < STEPS && t <= 128; step++) {
        int stage = step % STAGES, parity = step / STAGES % 2;
        if (t == 128) {
            await(empty[stage], parity ^ 1);
            bulk::cp_async_bulk_tensor_2d_global_to_shared(rows[stage], &a, 64 * step, 64 * blockIdx.x, full[stage]);
            bulk::cp_async_bulk_tensor_2d_global_to_shared(columns[stage], &b, 64 * step, 0, full[stage]);
            (void)cuda::device::barrier_arrive_tx(full[stage], 1, sizeof rows[0] + sizeof columns[0]);
            continue;
        }
        await(full[stage], parity);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
        for (int k = 0; k < 64; k += 16)
            asm volatile("{.reg .pred p; setp.ne.b32 p, %10, 0;"
                         "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, p, 1, 1, 0, 0;}"
                         : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
                         : "l"(describe(rows[stage] + k)), "l"(describe(columns[stage] + k)), "r"(step + k) : "memory");
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
        if (t == 0 && step > 0) (void)empty[(step - 1) % STAGES].arrive();
    }
    if (t >= 128) return;
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    for (int i = 0; i < 8; i++) {
        asm volatile("" : "+f"(d[i]) :: "memory");
        int y = 64 * blockIdx.x + t / 32 * 16 + t % 32 / 4 + i / 2 % 2 * 8, x = i / 4 * 8 + t % 4 * 2 + i % 2;
        if (y < M && x < N) c[y * N + x] = d[i];
    }
}

int main() {
    decltype(&cuTensorMapEncodeTiled) encode;
    cudaDriverEntryPointQueryResult found;
    SAY(cudaGetDriverEntryPointByVersion("cuNothing", (void **)&encode, 12000, cudaEnableDefault, &found));
    SHOW(found);
    SAY(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 11000, cudaEnableDefault, &found));
    SHOW(found);
    SAY(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, cudaEnableDefault, &found));
    SHOW(found);

    std::vector<half> numbers((M + N) * PITCH);
    for (size_t i = 0; i < numbers.size(); i++) numbers[i] = (int(i * i % 101) - 50) / 7.0f;
    half *both = zeros<half>(numbers.size());
    MUST(cudaMemcpy(both, numbers.data(), 2 * numbers.size(), cudaMemcpyHostToDevice));
    CUtensorMap maps[2];
    for (int i = 0; i < 2; i++) {
        cuuint64_t sizes[] = {K, cuuint64_t(i ? N : M)}, pitch = 2 * PITCH;
        cuuint32_t box[] = {64, i ? 16u : 64u}, steps[] = {1, 1};
        SHOW(encode(maps + i, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, both + i * M * PITCH, sizes, &pitch, box, steps,
                    CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
    }
    float *c = zeros<float>(M * N);
    LAUNCH(multiply<<<2, 160>>>(maps[0], maps[1], c));
    for (int row : {0, 9, 63, 64, 99}) print("row", c + row * N, N);
}

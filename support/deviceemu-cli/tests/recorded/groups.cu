// Cooperative groups, and libcu++'s atomics and semaphore.
#include "say.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/semaphore>
namespace cg = cooperative_groups;
using Counter = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void tiles(int *out) {
    // Before Ampere, a tile that is wider than a warp needs this.
    __shared__ cg::block_tile_memory<256> scratch;
    auto block = cg::this_thread_block(scratch);
    auto warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    auto wide = cg::tiled_partition<128>(block);
    int id = block.thread_rank();
    int values[] = {cg::reduce(warp, id, cg::plus<int>()), cg::reduce(eight, id, cg::greater<int>()),
                    cg::reduce(wide, id, cg::plus<int>()), cg::inclusive_scan(warp, id),
                    cg::exclusive_scan(wide, id), eight.shfl_down(id, 1),
                    cg::reduce(cg::labeled_partition(warp, id % 3), id, cg::plus<int>()),
                    (int)cg::binary_partition(warp, id % 5 == 0).size()};
    for (int i = 0; i < 8; i++) atomicAdd(&out[i], values[i]);
}

__global__ void aggregated(int *count) {
    if (threadIdx.x % 3) return;
    auto active = cg::coalesced_threads();
    if (active.thread_rank() == 0) atomicAdd(count, active.size());
}

// The last block to finish adds up what all of them wrote.
__global__ void last_block(int *parts, int *out) {
    parts[blockIdx.x] = blockIdx.x * blockIdx.x;
    if (Counter(out[0]).fetch_add(1, cuda::memory_order_acq_rel) != gridDim.x - 1) return;
    for (int i = 0; i < gridDim.x; i++) out[1] += parts[i];
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);
__device__ cuda::atomic<unsigned char, cuda::thread_scope_device> small(0);
__global__ void locked(int *out) {
    lock.acquire();
    out[0] += threadIdx.x;
    lock.release();
    Counter(out[1]).fetch_max(threadIdx.x * blockIdx.x);
    cuda::atomic_ref<float, cuda::thread_scope_device>(*(float *)&out[2]).fetch_add(1.0f);
    if (small.fetch_add(1) == 127) out[3] = 1;
}

int main() {
    int *out = zeros<int>(8);
    tiles<<<2, 256>>>(out);
    print("tiles", out, 8);
    aggregated<<<2, 100>>>(out = zeros<int>(1));
    print("aggregated", out, 1);
    last_block<<<20, 1>>>(zeros<int>(20), out = zeros<int>(2));
    print("last block", out, 2);
    locked<<<4, 32>>>(out = zeros<int>(4));
    print("locked", out, 4);
}

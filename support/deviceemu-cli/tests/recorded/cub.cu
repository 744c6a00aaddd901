// CUB's collectives for a warp, a block and a device.
#include "say.h"
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
const int N = 30011;

__global__ void scramble(int *out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) out[i] = i * 2654435761u % 251;
}

__global__ void in_a_block(const int *in, int *out) {
    using Load = cub::BlockLoad<int, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<int, 128, 4>;
    using Scan = cub::BlockScan<int, 128>;
    using Reduce = cub::BlockReduce<int, 128>;
    __shared__ union { Load::TempStorage load; Sort::TempStorage sort; Scan::TempStorage scan; Reduce::TempStorage reduce; } shared;
    __shared__ cub::WarpReduce<int>::TempStorage warps[4];
    int items[4];
    Load(shared.load).Load(in, items, 500, 0);
    __syncthreads();
    Sort(shared.sort).Sort(items);
    __syncthreads();
    Scan(shared.scan).ExclusiveSum(items, items);
    __syncthreads();
    int total = Reduce(shared.reduce).Sum(items), part = cub::WarpReduce<int>(warps[threadIdx.x / 32]).Sum(items[0]);
    if (threadIdx.x == 0) out[4] = total;
    if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = part;
}

// Asks how much scratch memory a call needs, and then makes it.
template <class Call> void with_scratch(Call call) {
    size_t bytes = 0;
    void *scratch;
    MUST(call(nullptr, bytes));
    MUST(cudaMalloc(&scratch, bytes));
    MUST(call(scratch, bytes));
    MUST(cudaFree(scratch));
}
#define CUB(function, ...) with_scratch([&](void *scratch, size_t &bytes) { return cub::function(scratch, bytes, __VA_ARGS__); })

int main() {
    int *in = zeros<int>(N), *out = zeros<int>(N), *sorted = zeros<int>(N), *lengths = zeros<int>(N), *count = zeros<int>(1);
    scramble<<<(N + 255) / 256, 256>>>(in);
    in_a_block<<<1, 128>>>(in, out);
    print("in a block", out, 5);
    CUB(DeviceReduce::Sum, in, out, N);
    print("sum", out, 1);
    CUB(DeviceScan::ExclusiveSum, in, out, N);
    print("end of the scan", out + N - 4, 4);
    CUB(DeviceSelect::Flagged, in, in, out, count, N);
    print("not zero", count, 1);
    CUB(DeviceHistogram::HistogramEven, in, out, 9, 0, 256, N);
    print("histogram", out, 8);
    CUB(DeviceRadixSort::SortKeys, in, sorted, N);
    CUB(DeviceRunLengthEncode::Encode, sorted, out, lengths, count, N);
    print("runs", count, 1), print("their lengths", lengths, 8);
    CUB(DeviceScan::InclusiveSum, lengths, lengths, 251);
    CUB(DeviceSegmentedReduce::Sum, sorted, out, 250, lengths, lengths + 1);
    print("their sums", out, 8);
}

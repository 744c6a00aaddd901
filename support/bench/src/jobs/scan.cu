#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

// With no scratch space, each of these only sets *scratch_bytes.
extern "C" int scan(void *scratch, size_t *scratch_bytes, const unsigned *in, int n,
                    unsigned *out, cudaStream_t stream) {
    return cub::DeviceScan::InclusiveSum(scratch, *scratch_bytes, in, out, n, stream);
}

extern "C" int sort(void *scratch, size_t *scratch_bytes, const unsigned *in, int n,
                    unsigned *out, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortKeys(scratch, *scratch_bytes, in, out, n, 0, 32, stream);
}

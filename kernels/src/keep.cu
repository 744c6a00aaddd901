// Chapter 11's two simple uses of a scan. Each marks some values with a 1. The host scans the
// marks, and the sums then tell each value where to go.

typedef unsigned int u32;

__device__ size_t thread_index() { return (size_t)blockIdx.x * blockDim.x + threadIdx.x; }

// ANCHOR: keep
__device__ bool passes(u32 value) { return value % 2 == 1; }

extern "C" __global__ void mark_passing(const u32 *values, size_t n, u32 *marks) {
    size_t i = thread_index();
    if (i < n)
        marks[i] = passes(values[i]);
}

// sums[i] is how many of the values pass, up to and including values[i].
extern "C" __global__ void scatter(const u32 *values, size_t n, const u32 *sums, u32 *kept) {
    size_t i = thread_index();
    if (i < n && passes(values[i]))
        kept[sums[i] - 1] = values[i];
}
// ANCHOR_END: keep

// ANCHOR: split
__device__ bool is_zero(u32 key, u32 bit) { return (key >> bit & 1) == 0; }

extern "C" __global__ void mark_zeros(const u32 *keys, size_t n, u32 bit, u32 *marks) {
    size_t i = thread_index();
    if (i < n)
        marks[i] = is_zero(keys[i], bit);
}

// zeros[i] is how many of the keys have a 0 in that bit, up to and including keys[i].
extern "C" __global__ void split(const u32 *keys, size_t n, u32 bit, const u32 *zeros, u32 *out) {
    size_t i = thread_index();
    if (i >= n)
        return;
    if (is_zero(keys[i], bit))
        out[zeros[i] - 1] = keys[i];
    else
        out[zeros[n - 1] + (i - zeros[i])] = keys[i];
}
// ANCHOR_END: split

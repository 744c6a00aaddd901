// Four kernels that add the bytes of data[0..n] to counts[0..256]. The first is wrong.

// ANCHOR: types
typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

// This thread's place in the grid, and the grid's size. The casts keep both in 64 bits.
__device__ size_t thread_index() { return (size_t)blockIdx.x * blockDim.x + threadIdx.x; }
__device__ size_t thread_count() { return (size_t)gridDim.x * blockDim.x; }
// ANCHOR_END: types

// ANCHOR: racy
// WRONG: two threads can read the same count, and both write back one more.
extern "C" __global__ void histogram_racy(const u8 *data, size_t n, u64 *counts) {
    for (size_t i = thread_index(); i < n; i += thread_count())
        counts[data[i]]++;
}
// ANCHOR_END: racy

// ANCHOR: global
extern "C" __global__ void histogram_global(const u8 *data, size_t n, u64 *counts) {
    for (size_t i = thread_index(); i < n; i += thread_count())
        atomicAdd(&counts[data[i]], 1);
}
// ANCHOR_END: global

// ANCHOR: shared
extern "C" __global__ void histogram_shared(const u8 *data, size_t n, u64 *counts) {
    __shared__ u32 bins[256];
    for (u32 bin = threadIdx.x; bin < 256; bin += blockDim.x)
        bins[bin] = 0;
    __syncthreads();

    for (size_t i = thread_index(); i < n; i += thread_count())
        atomicAdd(&bins[data[i]], 1);
    __syncthreads();

    for (u32 bin = threadIdx.x; bin < 256; bin += blockDim.x)
        atomicAdd(&counts[bin], bins[bin]);
}
// ANCHOR_END: shared

// ANCHOR: columns
// bins[bin][lane] is word 32 * bin + lane, so it lies in bank `lane` whatever the bin.
__device__ void count_byte(u32 bins[256][32], u32 byte) {
    atomicAdd(&bins[byte][threadIdx.x % 32], 1);
}

__device__ void count_word(u32 bins[256][32], u32 word) {
    for (u32 shift = 0; shift < 32; shift += 8)
        count_byte(bins, (word >> shift) & 255);
}
// ANCHOR_END: columns

// ANCHOR: tuned
extern "C" __global__ void __launch_bounds__(1024, 2)
histogram_tuned(const u8 *__restrict__ data, size_t n, u64 *counts) {
    __shared__ u32 bins[256][32];
    for (u32 i = threadIdx.x; i < 256 * 32; i += blockDim.x)
        bins[i / 32][i % 32] = 0;
    __syncthreads();

    // A 16-byte load needs an address that 16 divides. The bytes before the first such
    // address, and those after the last whole load, are counted one at a time.
    size_t head = min(n, -(size_t)data % 16);
    size_t loads = (n - head) / 16;
    for (size_t i = thread_index(); i < head; i += thread_count())
        count_byte(bins, data[i]);
    for (size_t i = head + 16 * loads + thread_index(); i < n; i += thread_count())
        count_byte(bins, data[i]);

    const uint4 *wide = (const uint4 *)(data + head);
    for (size_t i = thread_index(); i < loads; i += thread_count()) {
        uint4 words = wide[i];
        count_word(bins, words.x);
        count_word(bins, words.y);
        count_word(bins, words.z);
        count_word(bins, words.w);
    }
    __syncthreads();

    // Each thread starts its row at a different column, so these reads share no bank either.
    for (u32 bin = threadIdx.x; bin < 256; bin += blockDim.x) {
        u32 total = 0;
        for (u32 column = 0; column < 32; column++)
            total += bins[bin][(bin + column) % 32];
        atomicAdd(&counts[bin], total);
    }
}
// ANCHOR_END: tuned

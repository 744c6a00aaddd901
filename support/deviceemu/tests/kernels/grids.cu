// Cooperative launches, with and without mistakes. NVRTC has no headers, so the end of this file
// has barriers that use the workspace as those of CUDA 12.0 and of CUDA 13 do.

#define KERNEL(name, ...) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__device__ __forceinline__ unsigned* workspace();
__device__ __forceinline__ void grid_sync(bool with_fences = false);

KERNEL(reverse_once, 8, 64, 512) {
    fresh[INDEX] = in[INDEX];
    grid_sync();
    out[INDEX] = fresh[n - 1 - INDEX];
}

KERNEL(reverse_with_fences, 8, 64, 512) {
    fresh[INDEX] = in[INDEX];
    grid_sync(true);
    out[INDEX] = fresh[n - 1 - INDEX];
}

KERNEL(scan_in_the_largest_grid, 256, 2, 512) {
    int sum = in[INDEX];
    for (int step = 1; step < n; step *= 2) {
        fresh[INDEX] = sum;
        grid_sync();
        if (INDEX >= step) sum += fresh[INDEX - step];
        grid_sync();
    }
    out[INDEX] = sum;
}

KERNEL(reverse_with_a_short_last_block, 4, 64, 200) {
    if (INDEX >= n) return;
    fresh[INDEX] = in[INDEX];
    grid_sync();
    out[INDEX] = fresh[n - 1 - INDEX];
}

KERNEL(copy_if_valid, 2, 32, 64) {
    if (workspace()) out[INDEX] = in[INDEX];
}

KERNEL(race_before_the_barrier, 4, 32, 128) {
    out[INDEX] = in[INDEX];  //~ race
    fresh[INDEX] = out[n - 1 - INDEX];  //~ race
    grid_sync();
}

// Only one block reads, and only one writes, so each order of the two is tried by itself.
KERNEL(race_between_barriers, 4, 32, 128) {
    grid_sync();
    if (INDEX == n - 1) out[0] = 1;  //~ race
    if (INDEX == 0) fresh[0] = out[in[0] >> 8];  //~ race
    grid_sync();
}

KERNEL(race_between_fenced_barriers, 4, 32, 128) {
    grid_sync(true);
    if (INDEX == 0) out[0] = 1;  //~ race
    if (INDEX == n - 1) fresh[0] = out[in[0] >> 8];  //~ race
    grid_sync(true);
}

KERNEL(block_returns_early, 4, 32, 96) {
    if (INDEX >= n) return;
    grid_sync();  //~ divergent-barrier: block 3 has ended, and its count of calls is 0
}

KERNEL(uneven_rounds, 4, 32, 128) {
    for (int round = 0; round <= blockIdx.x; round++)
        grid_sync(true);  //~ divergent-barrier: block 0 has ended, and its count of calls is 1
}

#line 1 "cooperative_groups.h"
__device__ __forceinline__ unsigned* workspace() {
    unsigned high, low;
    asm("mov.u32 %0, %%envreg1;" : "=r"(high));
    asm("mov.u32 %0, %%envreg2;" : "=r"(low));
    return (unsigned*)((unsigned long long)high << 32 | low);
}

// The blocks' shares add up to the top bit, so that flips when the last of them comes.
__device__ __forceinline__ void grid_sync(bool with_fences) {
    if (!workspace()) asm volatile("trap;");
    unsigned *word = workspace() + 1, before, now;
    asm volatile("barrier.sync 0;" ::: "memory");
    if (threadIdx.x == 0) {
        unsigned share = blockIdx.x ? 1 : (1u << 31) + 1 - gridDim.x;
        if (with_fences) {
            __threadfence();
            before = atomicAdd(word, share);
            while (*(volatile unsigned*)word >> 31 == before >> 31) {}
            __threadfence();
        } else {
            asm volatile("atom.add.release.gpu.u32 %0, [%1], %2;" : "=r"(before) : "l"(word), "r"(share) : "memory");
            do asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(word) : "memory");
            while (now >> 31 == before >> 31);
        }
    }
    asm volatile("barrier.sync 0;" ::: "memory");
}

// Kernels whose faults come from what the host gives them, for findings/faults.rs.
#define KERNEL extern "C" __global__ void
#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)

KERNEL number(int* out, int n) {
    if (INDEX < n) out[INDEX] = INDEX;
}

KERNEL number_wide(int* out, size_t n) {
    if (INDEX < n) out[INDEX] = INDEX;
}

KERNEL number_rows(int* out, int width, int pitch) {
    if (threadIdx.x < width) out[blockIdx.x * pitch + threadIdx.x] = blockIdx.x * width + threadIdx.x;
}

KERNEL number_in_shared(int* out) {
    extern __shared__ int tile[];
    tile[63 - threadIdx.x] = 63 - threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x];
}

// Each thread makes its mistake at once, and says when it has finished.
KERNEL stray_then_dawdle(int* out, int* finished, int rounds) {
    out[-1] = 0;
    for (int k = 0; k < rounds; k++) atomicAdd(out, 1);
    atomicAdd(finished, 1);
}

// Each call takes 16 bytes of the stack, so 64 fill it.
__device__ __noinline__ int nest(int depth, int* deepest) {
    if (depth == 0) return ++*deepest;
    int inner = nest(depth - 1, deepest);
    return inner * inner % 7;
}

KERNEL recurse(int* out, int depth) {
    int reached = 0;
    out[1] = nest(depth, &reached);
    out[0] = reached;
}

KERNEL hoard(int* out) {
    volatile int kept[1024];
    kept[*out] = 1;
    *out = kept[*out];
}

KERNEL churn(unsigned* out, int rounds) {
    unsigned x = INDEX;
    for (int k = 0; k != rounds; k += 2) x = x * x + k;
    out[INDEX] = x;
}

// It goes through `in` once, or for ever if it `wraps`.
KERNEL sweep(int* out, const int* in, int n, int wraps) {
    int sum = 0;
    for (int k = 0; k < n; k = wraps ? (k + 1) % n : k + 1) {
        sum += in[k];
        __syncthreads();
    }
    out[INDEX] = sum;
}

__device__ __noinline__ void wait() {
    asm volatile("barrier.cluster.wait;");  // blocks
}

KERNEL wait_for_blocks() { wait(); }

KERNEL synchronise(unsigned* out) {
    asm("mov.u32 %0, %%clusterid.x;" : "=r"(*out));  // cluster
}

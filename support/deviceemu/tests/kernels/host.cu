// Kernels for tests in which the host makes the mistake, or watches what becomes visible when.
#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL fill(int* to, int value) {
    to[INDEX] = value;  // fill's store
}

KERNEL add(int* to, const int* from) {
    int x = from[INDEX];  // add's load
    to[INDEX] += x;
}

KERNEL tally(int* total) { atomicAdd(total, 1); }

KERNEL collide(int* cell) {
    *cell += INDEX;  // collide's update
}

KERNEL greet() { printf("from the kernel\n"); }

KERNEL count(int* total, int steps) {
    for (int k = 0; k < steps; k++) atomicAdd(total, 1);  // count's loop
}

// Block 0 dawdles, so that on a second core another block would take the first ticket.
KERNEL queue(int* tickets, int* counters, int steps) {
    for (int k = 0; blockIdx.x == 0 && k < steps; k++) atomicAdd(&counters[1], 1);
    tickets[blockIdx.x] = atomicAdd(&counters[0], 1);
}

__device__ __noinline__ int descend(const int* above, int depth) {
    int here[2] = {above[0] + 1, depth};
    return depth == 0 ? here[0] : 3 * descend(here, depth + 2) + here[above[0] & 1];
}

KERNEL recurse(int* out, int depth) { *out = descend(out, depth); }

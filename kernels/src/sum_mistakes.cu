// Two sums of x[0..64] by one block of 64 threads. Both are wrong: run them on the emulator only.

// ANCHOR: branch
// WRONG: only the threads that add reach the second barrier.
extern "C" __global__ void sum_in_branch(const float *x, float *total) {
    __shared__ float cells[64];
    unsigned t = threadIdx.x;
    cells[t] = x[t];
    __syncthreads();
    for (unsigned half = 32; half > 0; half /= 2) {
        if (t < half) {
            cells[t] += cells[t + half];
            __syncthreads();
        }
    }
    if (t == 0)
        *total = cells[0];
}
// ANCHOR_END: branch

// ANCHOR: broken
// WRONG: this is the exercise.
extern "C" __global__ void sum_broken(const float *x, float *total) {
    extern __shared__ float sums[];
    unsigned t = threadIdx.x;
    sums[t] = x[t];
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half)
            sums[t] += sums[t + half];
    }
    if (t == 0)
        *total = sums[0];
}
// ANCHOR_END: broken

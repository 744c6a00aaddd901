// A sum of x[0..64] by one block of 64 threads. It is wrong: run it on the emulator only.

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

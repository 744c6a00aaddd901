// Each block adds up its own 64 values of `x`.
extern "C" __global__ void block_sums(const float *x, float *sums, int n) {
    __shared__ float cells[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    cells[threadIdx.x] = i < n ? x[i] : 0;
    __syncthreads();

    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            cells[threadIdx.x] += cells[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = cells[0];
        printf("block %d has %g\n", blockIdx.x, cells[0]);
    }
}

extern "C" __global__ void pairs(const float *x, float *y, size_t n) {
    size_t i = 2 * ((size_t)blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) {
        y[i] = 2 * x[i];
        y[i + 1] = 2 * x[i + 1];
    }
}

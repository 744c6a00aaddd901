extern "C" __global__ void differences(const float *x, float *steps, size_t n) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t threads = (size_t)gridDim.x * blockDim.x;
    for (size_t i = first; i + 1 < n; i += threads)
        steps[i] = x[i + 1] - x[i];
}

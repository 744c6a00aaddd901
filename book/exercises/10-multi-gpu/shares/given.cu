extern "C" __global__ void sum(const unsigned *values, size_t n, unsigned long long *total) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(total, values[i]);
}

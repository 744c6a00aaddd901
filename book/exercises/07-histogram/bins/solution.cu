extern "C" __global__ void bins(const unsigned *values, size_t n, unsigned *counts) {
    __shared__ unsigned mine[10];
    for (unsigned bin = threadIdx.x; bin < 10; bin += blockDim.x)
        mine[bin] = 0;
    __syncthreads();

    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n; i += (size_t)gridDim.x * blockDim.x)
        atomicAdd(&mine[values[i] % 10], 1);
    __syncthreads();

    for (unsigned bin = threadIdx.x; bin < 10; bin += blockDim.x)
        atomicAdd(&counts[bin], mine[bin]);
}

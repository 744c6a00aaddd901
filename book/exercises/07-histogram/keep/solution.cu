extern "C" __global__ void keep(const unsigned *values, size_t n, unsigned limit, unsigned *kept,
                                unsigned *count) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n; i += (size_t)gridDim.x * blockDim.x) {
        if (values[i] > limit) {
            unsigned place = atomicAdd(count, 1);
            kept[place] = values[i];
        }
    }
}

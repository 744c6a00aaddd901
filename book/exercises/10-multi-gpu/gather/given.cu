extern "C" __global__ void add(const unsigned *part, unsigned *totals, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        totals[i] += part[i];
}

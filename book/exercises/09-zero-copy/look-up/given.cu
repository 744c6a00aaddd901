extern "C" __global__ void look_up(const unsigned *table, const unsigned *picks, size_t n,
                                   unsigned *found) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        found[i] = table[picks[i]];
}

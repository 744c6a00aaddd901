extern "C" __global__ void tally(const unsigned *votes, size_t n, unsigned *yes) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n; i += (size_t)gridDim.x * blockDim.x) {
        if (votes[i] == 1)
            atomicAdd(yes, 1);
    }
}

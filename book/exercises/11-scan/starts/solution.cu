extern "C" __global__ void starts(const unsigned *lengths, size_t columns, unsigned *out) {
    __shared__ unsigned sums[1024];
    size_t row = blockIdx.x * columns;
    unsigned t = threadIdx.x, before = 0;

    for (size_t tile = 0; tile < columns; tile += blockDim.x) {
        size_t i = tile + t;
        unsigned own = i < columns ? lengths[row + i] : 0;
        sums[t] = own;
        __syncthreads();

        for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
            unsigned earlier = t >= distance ? sums[t - distance] : 0;
            __syncthreads(); // Every thread has read.
            sums[t] += earlier;
            __syncthreads(); // Every thread has written.
        }
        if (i < columns)
            out[row + i] = before + sums[t] - own;
        before += sums[blockDim.x - 1];
        __syncthreads(); // The next tile may now overwrite that total.
    }
}

extern "C" __global__ void largest(const float *matrix, size_t columns, float *out) {
    __shared__ float best[1024];
    const float *row = matrix + blockIdx.x * columns;
    unsigned t = threadIdx.x;

    float mine = row[0];
    for (size_t i = t; i < columns; i += blockDim.x)
        mine = fmaxf(mine, row[i]);
    best[t] = mine;
    __syncthreads();

    for (unsigned live = blockDim.x; live > 1; live = (live + 1) / 2) {
        unsigned partner = t + (live + 1) / 2;
        if (partner < live)
            best[t] = fmaxf(best[t], best[partner]);
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = best[0];
}

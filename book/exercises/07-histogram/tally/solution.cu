extern "C" __global__ void tally(const unsigned *votes, size_t n, unsigned *yes) {
    __shared__ unsigned ours;
    if (threadIdx.x == 0)
        ours = 0;
    __syncthreads();

    unsigned mine = 0;
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n; i += (size_t)gridDim.x * blockDim.x)
        mine += votes[i];
    atomicAdd(&ours, mine);
    __syncthreads();

    if (threadIdx.x == 0)
        atomicAdd(yes, ours);
}

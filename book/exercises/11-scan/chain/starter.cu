extern "C" __global__ void chain(unsigned *sums, unsigned *tickets, volatile unsigned *ready,
                                 unsigned *running) {
    __shared__ unsigned tile, before;
    bool is_last = threadIdx.x == blockDim.x - 1;
    if (is_last)
        tile = atomicAdd(tickets, 1);
    __syncthreads();
    size_t i = (size_t)tile * blockDim.x + threadIdx.x;

    if (is_last) {
        before = 0;
        if (tile > 0) {
            while (!ready[tile - 1]) {}
            before = running[tile - 1];
        }
        ready[tile] = 1;
        running[tile] = before + sums[i];
    }
    sums[i] += before;
}

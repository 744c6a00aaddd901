extern "C" __global__ void squeeze(const unsigned *values, size_t columns, unsigned *kept,
                                   unsigned *counts) {
    size_t row = blockIdx.x * columns;
    unsigned lane = threadIdx.x, count = 0;
    for (size_t start = 0; start < columns; start += 32) {
        unsigned value = start + lane < columns ? values[row + start + lane] : 0;
        unsigned votes = __ballot_sync(0xffffffff, value != 0);
        if (value != 0)
            kept[row + count + __popc(votes & ((1u << lane) - 1))] = value;
        count += __popc(votes);
    }
    if (lane == 0)
        counts[blockIdx.x] = count;
}

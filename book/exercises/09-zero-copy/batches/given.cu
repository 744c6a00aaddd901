extern "C" __global__ void triple(unsigned *values, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] *= 3;
}

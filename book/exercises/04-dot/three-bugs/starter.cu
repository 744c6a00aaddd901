extern "C" __global__ void sum(const float *x, float *total) {
    extern __shared__ float sums[];
    unsigned t = threadIdx.x;
    sums[t] = x[t];
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half)
            sums[t] += sums[t + half];
    }
    if (t == 0)
        *total = sums[0];
}

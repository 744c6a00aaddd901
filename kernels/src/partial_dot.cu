// The dot product of chapters 9 and 10, which are about where its inputs are.

// ANCHOR: kernel
// Each block writes the sum of its products to partials[blockIdx.x].
extern "C" __global__ void partial_dot(const float *a, const float *b, size_t n,
                                       double *partials) {
    __shared__ double sums[1024];
    unsigned t = threadIdx.x;
    size_t stride = (size_t)gridDim.x * blockDim.x;

    double sum = 0;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += stride)
        sum += (double)a[i] * b[i];
    sums[t] = sum;

    for (unsigned half = 512; half > 0; half /= 2) {
        __syncthreads();
        if (t < half && t + half < blockDim.x)
            sums[t] += sums[t + half];
    }
    if (t == 0)
        partials[blockIdx.x] = sums[0];
}
// ANCHOR_END: kernel

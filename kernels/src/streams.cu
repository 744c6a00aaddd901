// The work that chapter 8 sends down its streams.

// ANCHOR: mean
// Writes n means. Each looks two places ahead, so `a` and `b` hold n + 2 values.
extern "C" __global__ void three_point_mean(const unsigned *a, const unsigned *b, size_t n,
                                            unsigned *means) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned long long sum = 0;
    for (size_t j = i; j < i + 3; j++)
        sum += (unsigned long long)a[j] + b[j];
    means[i] = sum / 6;
}
// ANCHOR_END: mean

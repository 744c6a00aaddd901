extern "C" __global__ void log_sum(const float *scores, float *out, int n) {
    const float *row = scores + (size_t)blockIdx.x * n;
    float top = -3.40282347e38f, sum = 0;
    for (int i = threadIdx.x; i < n; i += 32) {
        float next = fmaxf(top, row[i]);
        sum = sum * expf(top - next) + expf(row[i] - next);
        top = next;
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        float other_top = __shfl_xor_sync(~0u, top, distance);
        float other_sum = __shfl_xor_sync(~0u, sum, distance);
        float next = fmaxf(top, other_top);
        sum = sum * expf(top - next) + other_sum * expf(other_top - next);
        top = next;
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = top + logf(sum);
}

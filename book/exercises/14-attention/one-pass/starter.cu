__device__ float warp_max(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(~0u, value, distance));
    return value;
}

__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

extern "C" __global__ void attend(const float *scores, const float *values, float *out, int n) {
    size_t row = (size_t)blockIdx.x * n;
    float top = -3.40282347e38f, sum = 0, mix = 0;
    for (int i = threadIdx.x; i < n; i += 32)
        top = fmaxf(top, scores[row + i]);
    top = warp_max(top);
    for (int i = threadIdx.x; i < n; i += 32)
        sum += expf(scores[row + i] - top);
    sum = warp_sum(sum);
    for (int i = threadIdx.x; i < n; i += 32)
        mix += expf(scores[row + i] - top) / sum * values[row + i];
    mix = warp_sum(mix);
    if (threadIdx.x == 0)
        out[blockIdx.x] = mix;
}

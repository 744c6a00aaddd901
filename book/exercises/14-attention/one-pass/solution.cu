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
    for (int i = threadIdx.x; i < n; i += 32) {
        float score = scores[row + i], next = fmaxf(top, score);
        float shrink = expf(top - next), term = expf(score - next);
        sum = sum * shrink + term;
        mix = mix * shrink + term * values[row + i];
        top = next;
    }
    float last_shrink = expf(top - warp_max(top));
    sum = warp_sum(sum * last_shrink);
    mix = warp_sum(mix * last_shrink);
    if (threadIdx.x == 0)
        out[blockIdx.x] = mix / sum;
}

extern "C" __global__ void smooth(const float *in, size_t n, float *out) {
    if (blockIdx.x > 0 || threadIdx.x > 0)
        return;
    for (size_t i = 0; i < n; i++)
        out[i] = (in[i > 0 ? i - 1 : i] + in[i] + in[i + 1 < n ? i + 1 : i]) / 3;
}

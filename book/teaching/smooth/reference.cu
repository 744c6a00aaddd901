extern "C" __global__ void smooth(const float *in, size_t n, float *out) {
    size_t stride = gridDim.x * blockDim.x;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        float left = in[i > 0 ? i - 1 : i];
        float right = in[i + 1 < n ? i + 1 : i];
        out[i] = (left + in[i] + right) / 3;
    }
}

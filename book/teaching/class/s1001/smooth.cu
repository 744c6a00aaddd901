extern "C" __global__ void smooth(const float *in, size_t n, float *out) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float sum = in[i];
        sum += i == 0 ? in[i] : in[i - 1];
        sum += i == n - 1 ? in[i] : in[i + 1];
        out[i] = sum * (1.0f / 3);
    }
}

extern "C" __global__ void distances(float *pixels, int width, int height, float cx, float cy) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float dx = x - cx, dy = y - cy;
    pixels[(size_t)y * width + x] = sqrtf(__fmul_rn(dx, dx) + __fmul_rn(dy, dy));
}

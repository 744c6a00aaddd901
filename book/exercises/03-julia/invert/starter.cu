extern "C" __global__ void invert(unsigned *pixels, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.x + threadIdx.y;
    size_t i = (size_t)y * width + x;
    if (i < (size_t)width * height)
        pixels[i] = 255 - pixels[i];
}

extern "C" __global__ void enlarge(cudaTextureObject_t small, float *large, int width,
                                   int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float u = x / 2 + 0.5f, v = y / 2 + 0.5f;
    large[(size_t)y * width + x] = tex2D<float>(small, u, v);
}

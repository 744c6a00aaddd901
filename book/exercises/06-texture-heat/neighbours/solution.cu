extern "C" __global__ void neighbours(const float *before, float *after, int width, int height,
                                      size_t pitch_in_bytes) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    size_t pitch = pitch_in_bytes / sizeof(float);

    float sum = 0;
    for (int dy = -1; dy <= 1; dy++) {
        const float *row = before + min(max(y + dy, 0), height - 1) * pitch;
        for (int dx = -1; dx <= 1; dx++)
            sum += row[min(max(x + dx, 0), width - 1)];
    }
    after[y * pitch + x] = sum;
}

extern "C" __global__ void transpose(const float *in, float *out, int width, int height) {
    __shared__ float tile[32][32];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, lane = threadIdx.x;

    for (int row = threadIdx.y; row < 32; row += blockDim.y) {
        if (left + lane < width && top + row < height)
            tile[row][lane] = in[(size_t)(top + row) * width + left + lane];
    }
    __syncthreads();

    for (int column = threadIdx.y; column < 32; column += blockDim.y) {
        if (left + column < width && top + lane < height)
            out[(size_t)(left + column) * height + top + lane] = tile[lane][column];
    }
}

extern "C" __global__ void
product(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[16][16], b_tile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    size_t row = blockIdx.y * 64 + y, col = blockIdx.x * 64 + x;

    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            float sum = 0;
            for (size_t from = 0; from < k; from += 16) {
                a_tile[y][x] = a[(row + 16 * i) * k + from + x];
                b_tile[y][x] = b[(from + y) * n + col + 16 * j];
                __syncthreads();
                for (int d = 0; d < 16; d++)
                    sum += a_tile[y][d] * b_tile[d][x];
                __syncthreads();
            }
            c[(row + 16 * i) * n + col + 16 * j] = sum;
        }
    }
}

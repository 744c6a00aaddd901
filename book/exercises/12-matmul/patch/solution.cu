extern "C" __global__ void
product(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[64][16], b_tile[16][64];
    int x = threadIdx.x, y = threadIdx.y;
    size_t row = blockIdx.y * 64 + y, col = blockIdx.x * 64 + x;

    float sums[4][4] = {};
    for (size_t from = 0; from < k; from += 16) {
        for (int i = 0; i < 64; i += 16) {
            a_tile[y + i][x] = a[(row + i) * k + from + x];
            b_tile[y][x + i] = b[(from + y) * n + col + i];
        }
        __syncthreads();
        for (int d = 0; d < 16; d++) {
            float a_strip[4], b_strip[4];
            for (int i = 0; i < 4; i++) {
                a_strip[i] = a_tile[y + 16 * i][d];
                b_strip[i] = b_tile[d][x + 16 * i];
            }
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += a_strip[i] * b_strip[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(row + 16 * i) * n + col + 16 * j] = sums[i][j];
}

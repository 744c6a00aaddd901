extern "C" __global__ void
product(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[16][16], b_tile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;

    float sum = 0;
    for (int from = 0; from < k; from += 16) {
        a_tile[y][x] = row < m && from + x < k ? a[(size_t)row * k + from + x] : 0;
        b_tile[y][x] = from + y < k && col < n ? b[(size_t)(from + y) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < m && col < n)
        c[(size_t)row * n + col] = sum;
}

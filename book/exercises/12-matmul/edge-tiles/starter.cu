extern "C" __global__ void
product(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[16][16], b_tile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    if (row >= m || col >= n)
        return;

    float sum = 0;
    for (int from = 0; from + 16 <= k; from += 16) {
        a_tile[y][x] = a[(size_t)row * k + from + x];
        b_tile[y][x] = b[(size_t)(from + y) * n + col];
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    c[(size_t)row * n + col] = sum;
}

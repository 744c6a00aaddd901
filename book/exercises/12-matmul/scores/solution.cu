extern "C" __global__ void
scores(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[32][32], b_tile[32][33];
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * 32, left = blockIdx.x * 32;

    float sum = 0;
    for (int from = 0; from < k; from += 32) {
        bool inside = from + x < k;
        a_tile[y][x] = inside && top + y < m ? a[(size_t)(top + y) * k + from + x] : 0;
        b_tile[y][x] = inside && left + y < n ? b[(size_t)(left + y) * k + from + x] : 0;
        __syncthreads();
        for (int i = 0; i < 32; i++)
            sum += a_tile[y][i] * b_tile[x][i];
        __syncthreads();
    }
    if (top + y < m && left + x < n)
        c[(size_t)(top + y) * n + left + x] = sum;
}

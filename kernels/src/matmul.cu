// Chapter 12's products, C = A B. A has m rows of k floats, B has k rows of n, and C has m rows
// of n. Each block works out one square tile of C. The tuned kernel is in matmul_tuned.cu.

// ANCHOR: uncoalesced
extern "C" __global__ void
matmul_uncoalesced(const float *a, const float *b, float *c, int m, int n, int k) {
    size_t row = blockIdx.y * 32 + threadIdx.x;
    size_t col = blockIdx.x * 32 + threadIdx.y;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (size_t i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}
// ANCHOR_END: uncoalesced

extern "C" __global__ void
matmul_coalesced(const float *a, const float *b, float *c, int m, int n, int k) {
    // ANCHOR: coalesced
    size_t row = blockIdx.y * 32 + threadIdx.y;
    size_t col = blockIdx.x * 32 + threadIdx.x;
    // ANCHOR_END: coalesced
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (size_t i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

// ANCHOR: element
// An element of a matrix, or 0 for a place beyond its edge.
__device__ float element(const float *matrix, int rows, int cols, int row, int col) {
    return row < rows && col < cols ? matrix[(size_t)row * cols + col] : 0;
}
// ANCHOR_END: element

// ANCHOR: tiles
extern "C" __global__ void
matmul_tiles(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[32][32], b_tile[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 32 + y, col = blockIdx.x * 32 + x;

    float sum = 0;
    for (int from = 0; from < k; from += 32) {
        a_tile[y][x] = element(a, m, k, row, from + x);
        b_tile[y][x] = element(b, k, n, from + y, col);
        __syncthreads();
        for (int i = 0; i < 32; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < m && col < n)
        c[(size_t)row * n + col] = sum;
}
// ANCHOR_END: tiles

// ANCHOR: patches
// A block of 16 × 16 threads works out 128 × 128 elements, so each thread has 8 × 8.
__device__ void in_patches(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[128][16], b_tile[16][128];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 128 + y, col = blockIdx.x * 128 + x;

    float sums[8][8] = {};
    for (int from = 0; from < k; from += 16) {
        for (int i = 0; i < 128; i += 16) {
            a_tile[y + i][x] = element(a, m, k, row + i, from + x);
            b_tile[y][x + i] = element(b, k, n, from + y, col + i);
        }
        __syncthreads();
        for (int d = 0; d < 16; d++) {
            float a_strip[8], b_strip[8];
            for (int i = 0; i < 8; i++) {
                a_strip[i] = a_tile[y + 16 * i][d];
                b_strip[i] = b_tile[d][x + 16 * i];
            }
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++)
                    sums[i][j] += a_strip[i] * b_strip[j];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++)
            if (row + 16 * i < m && col + 16 * j < n)
                c[(size_t)(row + 16 * i) * n + col + 16 * j] = sums[i][j];
}
// ANCHOR_END: patches

// ANCHOR: bounds
extern "C" __global__ void __launch_bounds__(256, 2)
matmul_patches(const float *a, const float *b, float *c, int m, int n, int k) {
    in_patches(a, b, c, m, n, k);
}

extern "C" __global__ void __launch_bounds__(256, 4)
matmul_spills(const float *a, const float *b, float *c, int m, int n, int k) {
    in_patches(a, b, c, m, n, k);
}
// ANCHOR_END: bounds

// Chapter 12's tuned product. The arguments are those of the kernels in matmul.cu.

// ANCHOR: types
// A block of 128 threads works out 128 × 128 elements of C, so each has a patch of 16 × 8.
constexpr int TILE = 128, DEPTH = 16;

// In shared memory. A's tile is transposed, so that a strip of it lies in one row.
struct alignas(16) Tiles { float a[DEPTH][TILE + 4], b[DEPTH][TILE]; };
// In registers: one thread's share of the next tiles, on its way to shared memory.
struct Fetched { float4 a[4], b[4]; };
// In registers: what one thread multiplies for one term.
struct alignas(16) Strips { float a[16], b[8]; };
// ANCHOR_END: types

// ANCHOR: load_four
// Four neighbours in a row. With EDGES, those beyond the edge of the matrix are 0.
template <bool EDGES>
__device__ float4 load_four(const float *matrix, int rows, int cols, int row, int col) {
    const float *at = matrix + (size_t)row * cols + col;
    if (!EDGES)
        return *(const float4 *)at;
    int inside = row < rows ? cols - col : 0;
    return {inside > 0 ? at[0] : 0, inside > 1 ? at[1] : 0,
            inside > 2 ? at[2] : 0, inside > 3 ? at[3] : 0};
}
// ANCHOR_END: load_four

// ANCHOR: fetch
template <bool EDGES>
__device__ Fetched fetch(const float *a, const float *b, int m, int n, int k, int from) {
    int t = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    Fetched fetched;
    for (int i = 0; i < 4; i++) {
        fetched.a[i] = load_four<EDGES>(a, m, k, top + t / 4 + 32 * i, from + t % 4 * 4);
        fetched.b[i] = load_four<EDGES>(b, k, n, from + t / 32 + 4 * i, left + t % 32 * 4);
    }
    return fetched;
}

__device__ void store(Tiles &tiles, const Fetched &fetched) {
    int t = threadIdx.x;
    for (int i = 0; i < 4; i++) {
        int row = t / 4 + 32 * i, d = t % 4 * 4;
        tiles.a[d + 0][row] = fetched.a[i].x;
        tiles.a[d + 1][row] = fetched.a[i].y;
        tiles.a[d + 2][row] = fetched.a[i].z;
        tiles.a[d + 3][row] = fetched.a[i].w;
        *(float4 *)&tiles.b[t / 32 + 4 * i][t % 32 * 4] = fetched.b[i];
    }
}
// ANCHOR_END: fetch

// ANCHOR: read
// Where this thread's patch is in the block's tile: 16 rows, and two groups of 4 columns.
__device__ int patch_row(int i) { return threadIdx.x / 16 * 16 + i; }
__device__ int patch_col(int j) { return threadIdx.x % 16 * 4 + j / 4 * 64 + j % 4; }

__device__ Strips read(const Tiles &tiles, int d) {
    Strips strips;
    for (int i = 0; i < 16; i += 4)
        *(float4 *)&strips.a[i] = *(const float4 *)&tiles.a[d][patch_row(i)];
    for (int j = 0; j < 8; j += 4)
        *(float4 *)&strips.b[j] = *(const float4 *)&tiles.b[d][patch_col(j)];
    return strips;
}
// ANCHOR_END: read

// ANCHOR: multiply
__device__ void multiply(float (&sums)[16][8], const Strips &strips) {
#pragma unroll
    for (int i = 0; i < 16; i++)
        for (int nth = 0; nth < 8; nth++) {
            int j = i % 2 == 0 ? nth : 7 - nth; // Left to right, and then right to left.
            sums[i][j] += strips.a[i] * strips.b[j];
        }
}
// ANCHOR_END: multiply

// ANCHOR: tuned
template <bool EDGES> __device__ __forceinline__ void
tuned(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ Tiles tiles[2];
    float sums[16][8] = {};
    Fetched fetched = fetch<EDGES>(a, b, m, n, k, 0);
    store(tiles[0], fetched);
    __syncthreads();
    Strips strips = read(tiles[0], 0);

    int now = 0;
    for (int from = 0; from < k; from += DEPTH) {
        if (from + DEPTH < k)
            fetched = fetch<EDGES>(a, b, m, n, k, from + DEPTH);
#pragma unroll 2
        for (int d = 1; d < DEPTH - 1; d++) {
            Strips next = read(tiles[now], d);
            multiply(sums, strips);
            strips = next;
        }
        // Two terms are left. They keep the SM busy while we change buffers.
        Strips last = read(tiles[now], DEPTH - 1);
        now = 1 - now;
        store(tiles[now], fetched);
        multiply(sums, strips);
        __syncthreads();
        strips = read(tiles[now], 0);
        multiply(sums, last);
    }

#pragma unroll
    for (int i = 0; i < 16; i++)
        for (int j = 0; j < 8; j++) {
            int row = blockIdx.y * TILE + patch_row(i), col = blockIdx.x * TILE + patch_col(j);
            if (!EDGES || (row < m && col < n))
                c[(size_t)row * n + col] = sums[i][j];
        }
}
// ANCHOR_END: tuned

// ANCHOR: kernels
// For m and n that are multiples of TILE, and k that is a multiple of DEPTH.
extern "C" __global__ void __launch_bounds__(128, 2)
matmul_tuned(const float *a, const float *b, float *c, int m, int n, int k) {
    tuned<false>(a, b, c, m, n, k);
}

extern "C" __global__ void __launch_bounds__(128, 2)
matmul_tuned_edges(const float *a, const float *b, float *c, int m, int n, int k) {
    tuned<true>(a, b, c, m, n, k);
}
// ANCHOR_END: kernels

// Chapter 14's fused attention on tensor cores. A block has four warps, each with 16 queries.
// nvrtc: -arch=compute_80

#define INFINITY __int_as_float(0x7f800000)
// ANCHOR: types
typedef unsigned u32;
typedef unsigned short half; // the bits of an f16
const int HEAD = 64, QUERIES = 64, KEYS = 64;

// The padding puts eight consecutive rows into different banks.
typedef half Tile[KEYS][HEAD + 8];
// ANCHOR_END: types

// ANCHOR: rows
// A lane's share of its warp's 16 queries. It has two rows: h = 0 is row lane / 4, and h = 1 is
// eight rows lower. In a tile, [j][2 * h + i] is in row h and column 8 * j + 2 * (lane % 4) + i.
struct Rows {
    float top[2] = {-INFINITY, -INFINITY}, sum[2] = {}, mix[HEAD / 8][4] = {};
};

// Hides the keys that come after each query. Row 0 may see keys 0 to `last` of this tile.
__device__ void mask(float (&scores)[KEYS / 8][4], int last) {
#pragma unroll
    for (int j = 0; j < KEYS / 8; j++)
        for (int i = 0; i < 4; i++)
            if (8 * j + i % 2 - 8 * (i / 2) > last - 2 * (int)(threadIdx.x % 4))
                scores[j][i] = -INFINITY;
}
// ANCHOR_END: rows

// ANCHOR: helpers
// exp(x / 8), which is 2 to the power x * log2(e) / 8.
__device__ float scaled_exp(float x) {
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * (1.44269504f / 8)));
    return x;
}

// Two halves in one register.
__device__ u32 pack(float low, float high) {
    u32 pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}
// ANCHOR_END: helpers

// ANCHOR: weigh
// One step of the online softmax. The weights come out as the A operands of the next product.
__device__ void weigh(Rows &rows, float (&scores)[KEYS / 8][4], u32 (&weights)[KEYS / 16][4]) {
#pragma unroll
    for (int h = 0; h < 2; h++) {
        float top = rows.top[h];
        for (int j = 0; j < KEYS / 8; j++)
            top = fmaxf(top, fmaxf(scores[j][2 * h], scores[j][2 * h + 1]));
        top = fmaxf(top, __shfl_xor_sync(~0u, top, 1));
        top = fmaxf(top, __shfl_xor_sync(~0u, top, 2));

        float shrink = scaled_exp(rows.top[h] - top);
        rows.top[h] = top;
        rows.sum[h] *= shrink;
        for (int j = 0; j < HEAD / 8; j++)
            rows.mix[j][2 * h] *= shrink, rows.mix[j][2 * h + 1] *= shrink;

#pragma unroll
        for (int j = 0; j < KEYS / 8; j++) {
            float left = scaled_exp(scores[j][2 * h] - top);
            float right = scaled_exp(scores[j][2 * h + 1] - top);
            rows.sum[h] += left + right;
            weights[j / 2][2 * (j % 2) + h] = pack(left, right);
        }
    }
}
// ANCHOR_END: weigh

// Divides the mix by the sum of the four lanes' sums, and stores it. Row 0 is that of `query`.
__device__ void store(const Rows &rows, half *out, int query, int n) {
#pragma unroll
    for (int h = 0; h < 2; h++, query += 8) {
        float sum = rows.sum[h] + __shfl_xor_sync(~0u, rows.sum[h], 1);
        float scale = 1 / (sum + __shfl_xor_sync(~0u, sum, 2));
        u32 *pairs = (u32 *)(out + query * HEAD) + threadIdx.x % 4;
        if (query < n)
            for (int j = 0; j < HEAD / 8; j++)
                pairs[4 * j] = pack(rows.mix[j][2 * h] * scale, rows.mix[j][2 * h + 1] * scale);
    }
}

__device__ u32 address(const void *shared) {
    return __cvta_generic_to_shared(shared);
}

// Starts to copy the rows from `from` on. The last token's stands in for any that are missing.
__device__ void fetch(Tile &tile, const half *matrix, int from, int n) {
#pragma unroll
    for (int i = 0; i < KEYS; i += 16) {
        int row = i + threadIdx.x / 8, d = 8 * (threadIdx.x % 8);
        const half *source = matrix + min(from + row, n - 1) * HEAD + d;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                     : : "r"(address(&tile[row][d])), "l"(source) : "memory");
    }
}

// Adds a (16 × 16) times b (16 × 8) to the sums.
__device__ void mma(float (&sums)[4], const u32 (&a)[4], u32 b0, u32 b1) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// ANCHOR: multiply
// Adds a (16 × 64) times a tile to the sums. K's rows are the product's columns, and V's are not.
template <bool IS_V>
__device__ void multiply(float (&sums)[8][4], const u32 (&a)[4][4], const Tile &tile) {
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int step = 0; step < 4; step++)
#pragma unroll
        for (int j = 0; j < 4; j++) {
            int term = 16 * step + lane / 8 % 2 * 8, column = 16 * j + lane / 16 * 8;
            u32 b[4];
            if (IS_V)
                asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                             : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                             : "r"(address(&tile[term + lane % 8][column])) : "memory");
            else
                asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                             : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                             : "r"(address(&tile[column + lane % 8][term])) : "memory");
            mma(sums[2 * j], a[step], b[0], b[1]);
            mma(sums[2 * j + 1], a[step], b[2], b[3]);
        }
}
// ANCHOR_END: multiply

// Loads a lane's share of its warp's queries, as four A operands. Row 0 is that of `query`.
__device__ void load_queries(u32 (&queries)[4][4], const half *q, int query, int n) {
#pragma unroll
    for (int i = 0; i < 16; i++) {
        const u32 *pairs = (const u32 *)(q + min(query + i % 2 * 8, n - 1) * HEAD);
        queries[i / 4][i % 4] = pairs[i / 2 * 4 + threadIdx.x % 4];
    }
}

// ANCHOR: kernel
extern "C" __global__ void __launch_bounds__(128, 4)
attention_tensor(const half *q, const half *k, const half *v, half *out, int n) {
    __shared__ alignas(16) Tile k_tiles[2], v_tiles[2];
    size_t head = (size_t)(blockIdx.z * gridDim.x + blockIdx.x) * n * HEAD;
    int first = QUERIES * (gridDim.y - 1 - blockIdx.y);
    int query = first + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;

    fetch(k_tiles[0], k + head, 0, n);
    fetch(v_tiles[0], v + head, 0, n);
    u32 queries[HEAD / 16][4], weights[KEYS / 16][4];
    load_queries(queries, q + head, query, n);

    Rows rows;
    for (int from = 0, stage = 0; from <= first; from += KEYS, stage ^= 1) {
        asm volatile("cp.async.wait_all;" ::: "memory");
        __syncthreads();
        if (from < first) {
            fetch(k_tiles[stage ^ 1], k + head, from + KEYS, n);
            fetch(v_tiles[stage ^ 1], v + head, from + KEYS, n);
        }
        float scores[KEYS / 8][4] = {};
        multiply<false>(scores, queries, k_tiles[stage]);
        if (from == first)
            mask(scores, query - from);
        weigh(rows, scores, weights);
        multiply<true>(rows.mix, weights, v_tiles[stage]);
    }
    store(rows, out + head, query, n);
}
// ANCHOR_END: kernel

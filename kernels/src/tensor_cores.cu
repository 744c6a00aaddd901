// Chapter 13: the product on tensor cores, with mma.
// A has m rows of k halves. B comes transposed, with n rows of k. C has m rows of n.
// Both n and k are multiples of 8.
// nvrtc: -arch=compute_80

// ANCHOR: half
typedef unsigned short half;  // Only its bits: we never do arithmetic on one.

__device__ unsigned pack(float low, float high) {
    unsigned pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}
// ANCHOR_END: half

// ANCHOR: round
// Each thread rounds one value to the three formats, and widens it to a float again.
extern "C" __global__ void round_each(const float *values, float *rounded) {
    float value = values[threadIdx.x], f16, bf16, tf32;
    asm("{ .reg .b16 h; cvt.rn.f16.f32 h, %1; cvt.f32.f16 %0, h; }" : "=f"(f16) : "f"(value));
    asm("{ .reg .b16 h; cvt.rn.bf16.f32 h, %1; mov.b32 %0, {0, h}; }" : "=f"(bf16) : "f"(value));
    asm("{ .reg .b32 t; cvt.rna.tf32.f32 t, %1; mov.b32 %0, t; }" : "=f"(tf32) : "f"(value));
    ((float3 *)rounded)[threadIdx.x] = make_float3(f16, bf16, tf32);
}
// ANCHOR_END: round

// ANCHOR: mma
// The whole warp adds the product of a 16 × 16 tile of A and a 16 × 8 tile of B to 16 × 8 sums.
__device__ void mma(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}
// ANCHOR_END: mma

// ANCHOR: one_mma
// One warp, one tile. `held` gets the four sums of each lane in turn.
extern "C" __global__ void one_mma(const half *a, const half *b, float4 *held) {
    int lane = threadIdx.x, y = lane / 4, x = lane % 4 * 2;
    auto pair = [](const half *tile, int row, int column) {
        return *(const unsigned *)&tile[row * 16 + column];
    };
    unsigned from_a[4] = {pair(a, y, x), pair(a, y + 8, x),
                          pair(a, y, x + 8), pair(a, y + 8, x + 8)};
    float sums[4] = {};
    mma(sums, from_a, pair(b, y, x), pair(b, y, x + 8));
    held[lane] = make_float4(sums[0], sums[1], sums[2], sums[3]);
}
// ANCHOR_END: one_mma

// ANCHOR: matrix
struct Matrix {
    half *data;
    int rows, columns;

    __device__ bool has(int row, int column) const { return row < rows && column < columns; }
    __device__ half *at(int row, int column) const { return data + (size_t)row * columns + column; }

    // As many halves as a T holds, or zeros if they are past an edge.
    template <typename T> __device__ T load(int row, int column) const {
        return has(row, column) ? *(const T *)at(row, column) : T{};
    }
};

// The warp rounds its 16 × 8 sums, and stores them from (top, left).
__device__ void store_sums(Matrix c, int top, int left, const float (&sums)[4]) {
    int lane = threadIdx.x % 32, row = top + lane / 4, column = left + lane % 4 * 2;
    if (c.has(row, column))
        *(unsigned *)c.at(row, column) = pack(sums[0], sums[1]);
    if (c.has(row + 8, column))
        *(unsigned *)c.at(row + 8, column) = pack(sums[2], sums[3]);
}
// ANCHOR_END: matrix

// ANCHOR: plain
// A block is four warps, one above another, and covers 64 × 8 elements of C.
extern "C" __global__ void tensor_plain(half *a_data, half *b_data, half *c, int m, int n, int k) {
    Matrix a = {a_data, m, k}, b = {b_data, n, k};
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, across = n / 8;
    int top = blockIdx.x / across * 64 + warp * 16, left = blockIdx.x % across * 8;

    float sums[4] = {};
    for (int from = 0; from < k; from += 16) {
        int row = top + lane / 4, column = left + lane / 4, term = from + lane % 4 * 2;
        unsigned from_a[4] = {a.load<unsigned>(row, term), a.load<unsigned>(row + 8, term),
                              a.load<unsigned>(row, term + 8), a.load<unsigned>(row + 8, term + 8)};
        mma(sums, from_a, b.load<unsigned>(column, term), b.load<unsigned>(column, term + 8));
    }
    store_sums({c, m, n}, top, left, sums);
}
// ANCHOR_END: plain

// ANCHOR: tile
// 128 rows of 64 halves. Each row is 8 pieces of 16 bytes.
template <bool SWIZZLED> struct Tile {
    uint4 pieces[128][8];

    __device__ uint4 *at(int row, int piece) {
        return &pieces[row][SWIZZLED ? piece ^ row % 8 : piece];
    }
};
// ANCHOR_END: tile

// ANCHOR: ldmatrix
__device__ unsigned shared_address(const void *pointer) {
    return __cvta_generic_to_shared(pointer);
}

// The warp loads four squares of 8 × 8 halves. Each lane gives the address of one row.
__device__ void ldmatrix(unsigned (&pairs)[4], const uint4 *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                 : "r"(shared_address(row)) : "memory");
}
// ANCHOR_END: ldmatrix

// ANCHOR: patch
// A block is four warps, two by two. Each has a patch of 64 × 64 sums, as 4 × 8 tiles.
struct Patch {
    float sums[4][8][4] = {};
    int top = threadIdx.x / 64 * 64, left = threadIdx.x / 32 % 2 * 64;

    template <typename Tile> __device__ void multiply(Tile &a, Tile &b) {
        unsigned lane = threadIdx.x % 32;
#pragma unroll
        for (int piece = 0; piece < 8; piece += 2) {
            unsigned from_a[4][4], from_b[4][4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                ldmatrix(from_a[i], a.at(top + 16 * i + lane % 16, piece + lane / 16));
                ldmatrix(from_b[i], b.at(left + 16 * i + lane % 16, piece + lane / 16));
            }
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 8; j++)
                    mma(sums[i][j], from_a[i], from_b[j / 2][j % 2], from_b[j / 2][j % 2 + 2]);
        }
    }

    __device__ void store(Matrix c, int2 corner) {
#pragma unroll
        for (int i = 0; i < 4; i++)
#pragma unroll
            for (int j = 0; j < 8; j++)
                store_sums(c, corner.y + top + 16 * i, corner.x + left + 8 * j, sums[i][j]);
    }
};
// ANCHOR_END: patch

// ANCHOR: tiles
// The first column and row of this block's 128 × 128 elements of C.
__device__ int2 block_corner(int n) {
    int across = (n + 127) / 128;
    return make_int2(blockIdx.x % across * 128, blockIdx.x / across * 128);
}

template <typename Tile> __device__ void fill(Tile &tile, Matrix matrix, int top, int from) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
        int row = 16 * i + threadIdx.x / 8, piece = threadIdx.x % 8;
        *tile.at(row, piece) = matrix.load<uint4>(top + row, from + 8 * piece);
    }
}

template <bool SWIZZLED> __device__ void by_tiles(Matrix a, Matrix b, Matrix c) {
    __shared__ Tile<SWIZZLED> a_tile, b_tile;
    int2 corner = block_corner(c.columns);
    Patch patch;
    for (int from = 0; from < a.columns; from += 64) {
        fill(a_tile, a, corner.y, from);
        fill(b_tile, b, corner.x, from);
        __syncthreads();
        patch.multiply(a_tile, b_tile);
        __syncthreads();
    }
    patch.store(c, corner);
}

extern "C" __global__ void tensor_ldmatrix(half *a, half *b, half *c, int m, int n, int k) {
    by_tiles<false>({a, m, k}, {b, n, k}, {c, m, n});
}

extern "C" __global__ void tensor_swizzle(half *a, half *b, half *c, int m, int n, int k) {
    by_tiles<true>({a, m, k}, {b, n, k}, {c, m, n});
}
// ANCHOR_END: tiles

// ANCHOR: copy
// Starts to copy 16 bytes. If `is_inside` is false, it reads nothing, and writes zeros.
__device__ void copy_async(uint4 *to, const half *from, bool is_inside) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :: "r"(shared_address(to)), "l"(from), "r"(is_inside ? 16 : 0) : "memory");
}

__device__ void start_filling(Tile<true> &tile, Matrix matrix, int top, int from) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
        int row = 16 * i + threadIdx.x / 8, piece = threadIdx.x % 8;
        bool is_inside = matrix.has(top + row, from + 8 * piece);
        half *source = is_inside ? matrix.at(top + row, from + 8 * piece) : matrix.data;
        copy_async(tile.at(row, piece), source, is_inside);
    }
}
// ANCHOR_END: copy

// ANCHOR: pipeline
constexpr int STAGES = 3;
struct Stage { Tile<true> a, b; };

extern "C" __global__ void __launch_bounds__(128, 2)
tensor_pipeline(half *a, half *b, half *c, int m, int n, int k) {
    extern __shared__ Stage stages[];
    int2 corner = block_corner(n);
    int steps = (k + 63) / 64;

    auto start_step = [&](int step) {
        if (step < steps) {
            start_filling(stages[step % STAGES].a, {a, m, k}, corner.y, 64 * step);
            start_filling(stages[step % STAGES].b, {b, n, k}, corner.x, 64 * step);
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    };

    Patch patch;
    start_step(0);
    start_step(1);
    for (int step = 0; step < steps; step++) {
        asm volatile("cp.async.wait_group 1;" ::: "memory");
        __syncthreads();
        start_step(step + 2);
        patch.multiply(stages[step % STAGES].a, stages[step % STAGES].b);
    }
    patch.store({c, m, n}, corner);
}
// ANCHOR_END: pipeline

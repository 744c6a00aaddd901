// Chapter 14's fused attention for Hopper. A block is one warpgroup, with 64 queries. A kernel
// file includes no other, so this one begins as attention_tensor.cu does, down to `address`.
// nvrtc: -arch=compute_90a

#define INFINITY __int_as_float(0x7f800000)
typedef unsigned u32;
typedef unsigned long long u64;
typedef unsigned short half; // the bits of an f16
const int HEAD = 64, QUERIES = 64, KEYS = 128;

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

struct alignas(64) TensorMap {
    char bytes[128];
};

// ANCHOR: shared
// A row is 128 bytes, and the copies swizzle each eight rows. There is an mbarrier for each stage.
struct alignas(1024) Shared {
    half q[QUERIES][HEAD], k[2][KEYS][HEAD], v[2][KEYS][HEAD];
    u64 full[2];
};
// ANCHOR_END: shared

// Prepares an mbarrier whose phase ends with one arrival, and the bytes that it expects.
__device__ void init(u64 &barrier) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async.shared::cta;"
                 : : "r"(address(&barrier)) : "memory");
}

__device__ void expect(u64 &barrier, u32 bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 : : "r"(address(&barrier)), "r"(bytes) : "memory");
}

// Waits for a phase to end. It traps in the end, so that a mistake cannot hang the card.
__device__ void await(u64 &barrier, int parity) {
    for (int tries = 0; tries < 1 << 20; tries++) {
        u32 ended;
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     "selp.u32 %0, 1, 0, p;}"
                     : "=r"(ended) : "r"(address(&barrier)), "r"(parity) : "memory");
        if (ended)
            return;
    }
    __trap();
}

// Starts to copy a tile of one head's rows. Those beyond the last token are zeros.
__device__ void copy(void *tile, const TensorMap &map, int token, int head, u64 &barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3, %4}], [%5];"
                 : : "r"(address(tile)), "l"(&map), "r"(0), "r"(token), "r"(head),
                     "r"(address(&barrier)) : "memory");
}

// Tells a wgmma where a tile is, that each eight rows take 1,024 bytes, and of the swizzle.
// Adding 1 to the result moves it on by 16 bytes.
__device__ u64 describe(const void *tile) {
    return (address(tile) & 0x3FFFF) / 16 | 64ull << 16 | 64ull << 32 | 1ull << 62;
}

// A wgmma names each of its sums, and these spell the lists out.
#define FOUR(x, j) "+f"(x[j][0]), "+f"(x[j][1]), "+f"(x[j][2]), "+f"(x[j][3])
#define SIXTEEN(x, j) FOUR(x, j), FOUR(x, j + 1), FOUR(x, j + 2), FOUR(x, j + 3)
#define FIRST_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
                 "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define NEXT_32 "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
                "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"

// Keeps the compiler from moving any use of these registers across this point.
template <int N> __device__ void pin(float (&sums)[N][4]) {
#pragma unroll
    for (int j = 0; j < N; j++)
        asm volatile("" : FOUR(sums, j) : : "memory");
}

// The scores of 64 queries and 128 keys. Both come from shared memory.
__device__ void score(float (&scores)[KEYS / 8][4], u64 q, u64 k) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int step = 0; step < HEAD / 16; step++) // The first replaces the sums, and the rest add.
        asm volatile("{.reg .pred p; setp.ne.b32 p, %66, 0;"
                     "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
                     "{" FIRST_32 "," NEXT_32 "}, %64, %65, p, 1, 1, 0, 0;}"
                     : SIXTEEN(scores, 0), SIXTEEN(scores, 4), SIXTEEN(scores, 8),
                       SIXTEEN(scores, 12)
                     : "l"(q + 2 * step), "l"(k + 2 * step), "r"(step) : "memory");
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(scores);
}

// ANCHOR: mix
// Adds the weights, from registers, times V. The instruction's last 1 transposes V's tile.
__device__ void mix(float (&sums)[HEAD / 8][4], const u32 (&weights)[KEYS / 16][4], u64 v) {
    pin(sums);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int step = 0; step < KEYS / 16; step++)
        asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
                     "{" FIRST_32 "}, {%32, %33, %34, %35}, %36, 1, 1, 1, 1;"
                     : SIXTEEN(sums, 0), SIXTEEN(sums, 4)
                     : "r"(weights[step][0]), "r"(weights[step][1]), "r"(weights[step][2]),
                       "r"(weights[step][3]), "l"(v + 128 * step) : "memory");
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(sums);
}
// ANCHOR_END: mix

// ANCHOR: kernel
extern "C" __global__ void __launch_bounds__(128, 3)
attention_tuned(const __grid_constant__ TensorMap q, const __grid_constant__ TensorMap k,
                const __grid_constant__ TensorMap v, half *out, int n) {
    extern __shared__ Shared memory[];
    Shared &tiles = memory[0];
    int head = blockIdx.z * gridDim.x + blockIdx.x;
    int first = QUERIES * (gridDim.y - 1 - blockIdx.y), last_step = first / KEYS;
    int query = first + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;

    auto fetch = [&](int step) {
        u64 &full = tiles.full[step % 2];
        expect(full, 2 * sizeof tiles.k[0] + (step == 0 ? sizeof tiles.q : 0));
        if (step == 0)
            copy(tiles.q, q, first, head, full);
        copy(tiles.k[step % 2], k, KEYS * step, head, full);
        copy(tiles.v[step % 2], v, KEYS * step, head, full);
    };
    if (threadIdx.x == 0)
        for (int step = 0; step < 2 && step <= last_step; step++)
            init(tiles.full[step]), fetch(step);
    __syncthreads();

    Rows rows;
    for (int step = 0; step <= last_step; step++) {
        float scores[KEYS / 8][4];
        u32 weights[KEYS / 16][4];
        await(tiles.full[step % 2], step / 2 % 2);
        score(scores, describe(tiles.q), describe(tiles.k[step % 2]));
        if (step == last_step)
            mask(scores, query - KEYS * step);
        weigh(rows, scores, weights);
        mix(rows.mix, weights, describe(tiles.v[step % 2]));

        __syncthreads(); // Every warp has finished with this stage.
        if (threadIdx.x == 0 && step + 2 <= last_step)
            fetch(step + 2);
        __syncwarp();
    }
    store(rows, out + (size_t)head * n * HEAD, query, n);
}
// ANCHOR_END: kernel

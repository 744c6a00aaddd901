// Mistakes with tensor cores. findings/advice.rs explains `fixed`.
// nvrtc: -arch=compute_90a
#define PARAMETERS int* out, const int* in, int* fresh, int n
#define KERNEL(name, ...) \
    template <bool fixed> __device__ __forceinline__ void name##_body(PARAMETERS); \
    extern "C" __global__ void name(PARAMETERS) { name##_body<false>(out, in, fresh, n); } \
    extern "C" __global__ void name##_fixed(PARAMETERS) { name##_body<true>(out, in, fresh, n); } \
    template <bool fixed> __device__ __forceinline__ void name##_body(PARAMETERS)

// Each kernel multiplies its input by the identity. A byte is exact as a `tf32`.
#define SHARED(p) (unsigned)__cvta_generic_to_shared(p)
#define PTX(text) asm volatile(text ::: "memory")
#define SUMS(d) "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
#define MMA(d, a0, a1, a2, a3) \
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
        : SUMS(d) : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(one_if(t / 4 == t % 4)), "r"(one_if(t / 4 == t % 4 + 4)))
#define LDMATRIX(a, row) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" \
        : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "r"(SHARED(row)) : "memory")
#define WGMMA(d, a, b) \
    asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 {%0,%1,%2,%3}, %4, %5, 0, 1, 1;" \
        "wgmma.commit_group.sync.aligned;" : SUMS(d) : "l"(describe(a)), "l"(describe(b)) : "memory")
#define FINISH(d) asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS(d) :: "memory")
#define KEEP(d, out) for (int i = 0; i < 4; i++) (out)[(t / 32 * 16 + t % 32 / 4 + i / 2 * 8) * 8 + t % 4 * 2 + i % 2] = d[i]

__device__ unsigned one_if(bool is_so) { return __float_as_uint(is_so); }

__device__ unsigned long long describe(const float* tile) {
    return (SHARED(tile) & 0x3FFFF) >> 4 | 8ull << 16 | 16ull << 32;
}

// Where element `i` of a matrix with rows of 8 goes, in tiles of 8 rows of 4.
__device__ int place(int i) { return i / 64 * 64 + i % 8 / 4 * 32 + i / 8 % 8 * 4 + i % 4; }

#define TILES __shared__ __align__(128) float a[512]; int t = threadIdx.x; float d[4] = {}
#define FILL_A(from) for (int i = t; i < 512; i += 128) a[place(i)] = (from)[i]
#define FILL_B() __shared__ __align__(128) float b[64]; if (t < 64) b[place(t)] = t / 8 == t % 8

KERNEL(copy_by_part_of_a_warp, 1, 32, 128) {
    int t = threadIdx.x, first = t / 4 * 8 + t % 4;
    float d[4] = {};
    if (!fixed && t >= n / 8) return;
    auto at = [&](int i) { return __float_as_uint(in[first + i]); };
    MMA(d, at(0), at(64), at(4), at(68));  //~ warp-mask: all 32 lanes
    KEEP(d, out);
}

KERNEL(copy_by_ldmatrix_with_no_barrier, 1, 64, 128) {
    TILES;
    for (int i = t; i < 128; i += 64) a[i] = in[i];  //~ race
    if (fixed) __syncthreads();
    if (t >= 32) return;
    unsigned words[4];
    LDMATRIX(words, a + t % 16 * 8 + t / 16 * 4);  //~ race: put `__syncthreads()` between
    MMA(d, words[0], words[1], words[2], words[3]);
    KEEP(d, out);
}

KERNEL(copy_by_ldmatrix_from_rows_padded_by_a_word, 1, 32, 128) {
    TILES;
    int pitch = fixed ? 12 : 9;
    for (int i = t; i < 128; i += 32) a[i / 8 * pitch + i % 8] = in[i];
    unsigned words[4];
    __syncwarp();
    LDMATRIX(words, a + t % 16 * pitch + t / 16 * 4);  //~ misaligned: multiple of
    MMA(d, words[0], words[1], words[2], words[3]);
    KEEP(d, out);
}

// Rows past the edge need no values, since their sums are dropped. Columns past it do.
KERNEL(copy_from_a_tile_with_an_unwritten_edge, 1, 32, 64) {
    TILES;
    for (int i = t; i < 64; i += 32) if (fixed || i % 8 < 7) a[i] = in[i];
    unsigned words[4];
    __syncwarp();
    LDMATRIX(words, a + t % 16 * 8 + t / 16 * 4);  //~ uninitialized
    MMA(d, words[0], words[1], words[2], words[3]);
    for (int i = 0; i < 2; i++) if (d[i] >= 0) out[2 * t + i] = in[2 * t + i];  //~ uninitialized: give the other elements a value
}

KERNEL(copy_by_wgmma_with_no_wait, 1, 128, 512) {
    TILES;
    FILL_A(in);
    FILL_B();
    PTX("fence.proxy.async;");
    __syncthreads();
    WGMMA(d, a, b);  //~ race
    if (fixed) FINISH(d);
    KEEP(d, out);  //~ race: `wgmma.wait_group 0` before this line
}

KERNEL(copy_by_wgmma_with_no_proxy_fence, 1, 128, 512) {
    TILES;
    FILL_A(in);  //~ race
    FILL_B();  //~ race
    if (fixed) PTX("fence.proxy.async;");
    __syncthreads();
    WGMMA(d, a, b);  //~ race: `fence.proxy.async`
    FINISH(d);
    KEEP(d, out);
}

KERNEL(copy_by_wgmma_with_no_barrier, 1, 128, 512) {
    TILES;
    FILL_A(in);  //~ race
    FILL_B();  //~ race
    PTX("fence.proxy.async;");
    if (fixed) __syncthreads();
    WGMMA(d, a, b);  //~ race: meant to come first, put a barrier
    FINISH(d);
    KEEP(d, out);
}

KERNEL(copy_by_wgmma_from_a_tile_that_is_refilled, 1, 128, 1024) {
    TILES;
    FILL_A(in);
    FILL_B();
#pragma unroll 1
    for (int first = 0; first < n; first += 512) {
        PTX("fence.proxy.async;");
        __syncthreads();
        WGMMA(d, a, b);  //~ race
        if (fixed) FINISH(d);
        __syncthreads();
        FILL_A(in + 512);  //~ race: `wgmma.wait_group N`
        FINISH(d);
        KEEP(d, out + first);
    }
}

// The fifth warp is the producer. The tile is in `fresh` first, in the order that a `wgmma` takes.
KERNEL(copy_by_wgmma_that_does_not_wait_for_its_tile, 1, 160, 512) {
    TILES;
    __shared__ unsigned long long full;
    if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(SHARED(&full)) : "memory");
    for (int i = t; i < 512; i += 160) ((float*)fresh)[place(i)] = in[i];
    FILL_B();
    PTX("fence.proxy.async;");
    __syncthreads();
    if (t == 128) asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 2048; cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 2048, [%2];" :: "r"(SHARED(a)), "l"(fresh), "r"(SHARED(&full)) : "memory");  //~ race
    if (t >= 128) return;
    if (fixed) asm volatile("{.reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra AGAIN;}" :: "r"(SHARED(&full)) : "memory");
    WGMMA(d, a, b);  //~ race: wait on the copy's mbarrier
    FINISH(d);
    KEEP(d, out);
}

KERNEL(copy_by_half_of_a_warpgroup, 1, 192, 512) {
    TILES;
    if (t < 128) FILL_A(in);
    FILL_B();
    PTX("fence.proxy.async;");
    __syncthreads();
    if (fixed ? t >= 128 : t < 128) return;
    WGMMA(d, a, b);  //~ warp-mask: four whole warps
    FINISH(d);
    KEEP(d, out);
}

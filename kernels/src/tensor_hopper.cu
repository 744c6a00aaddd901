// Chapter 13: the product on Hopper, with tensor copies, mbarriers and wgmma.
// A has m rows of k halves. B comes transposed, with n rows of k. C has m rows of n.
// nvrtc: -arch=compute_90a

typedef unsigned short half;

// ANCHOR: opaque
struct alignas(64) TensorMap { char opaque[128]; };
typedef unsigned long long mbarrier;
// ANCHOR_END: opaque

// ANCHOR: shared
constexpr int ROWS = 128, COLUMNS = 256, TERMS = 64;  // A block's tile of C, and one step.
constexpr int STAGES = 4, CONSUMER_WARPS = 8;

struct Stage { half a[ROWS][TERMS], b[COLUMNS][TERMS]; };
typedef half Outbox[16][64];

struct Shared {
    Stage stages[STAGES];
    Outbox outboxes[CONSUMER_WARPS][2];
    mbarrier full[STAGES], empty[STAGES];
};
extern __shared__ __align__(1024) Shared dynamic[];
// ANCHOR_END: shared

__device__ unsigned shared_address(const void *pointer) {
    return __cvta_generic_to_shared(pointer);
}

__device__ unsigned pack(float low, float high) {
    unsigned pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

// ANCHOR: mbarrier
__device__ void init(mbarrier &barrier, int arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;"
                 :: "r"(shared_address(&barrier)), "r"(arrivals) : "memory");
}

__device__ void arrive(mbarrier &barrier) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];"
                 :: "r"(shared_address(&barrier)) : "memory");
}

__device__ void arrive_expecting(mbarrier &barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                 :: "r"(shared_address(&barrier)), "r"(bytes) : "memory");
}

// Returns once the phase has ended. After a million tries, it stops the kernel with a trap.
__device__ void wait(mbarrier &barrier, unsigned phase) {
    unsigned ended = 0;
    for (int tries = 0; !ended; tries++)
        asm volatile("{ .reg .pred p; setp.gt.s32 p, %3, 1000000; @p trap;"
                     "  mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(ended) : "r"(shared_address(&barrier)), "r"(phase % 2), "r"(tries)
                     : "memory");
}
// ANCHOR_END: mbarrier

// ANCHOR: load_box
// Starts to copy the box whose first element is at (x, y). Its bytes count towards `barrier`.
__device__ void load_box(void *to, const TensorMap &map, int x, int y, mbarrier &barrier) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];"
                 :: "r"(shared_address(to)), "l"(&map), "r"(x), "r"(y),
                    "r"(shared_address(&barrier)) : "memory");
}
// ANCHOR_END: load_box

// The instruction must name each of a thread's 128 sums. SUMS lists them as operands, and
// PLACES is the text "%0, %1, ... %127".
#define SUMS_4(s, i) "+f"(s[i]), "+f"(s[i + 1]), "+f"(s[i + 2]), "+f"(s[i + 3])
#define SUMS_16(s, i) SUMS_4(s, i), SUMS_4(s, i + 4), SUMS_4(s, i + 8), SUMS_4(s, i + 12)
#define SUMS_64(s, i) SUMS_16(s, i), SUMS_16(s, i + 16), SUMS_16(s, i + 32), SUMS_16(s, i + 48)
#define SUMS(s) SUMS_64(s, 0), SUMS_64(s, 64)
#define EIGHT(n) "%" #n "0, %" #n "1, %" #n "2, %" #n "3, %" #n "4, %" #n "5, %" #n "6, %" #n "7"
#define TEN(n) EIGHT(n) ", %" #n "8, %" #n "9, "
#define PLACES TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) \
    TEN(11) EIGHT(12)

// ANCHOR: wgmma
// Where a tile starts; that each 8 of its rows take 1024 bytes; and that it is swizzled.
__device__ unsigned long long describe(const half *tile) {
    return (shared_address(tile) & 0x3FFFF) / 16 | (1024ull / 16) << 32 | 1ull << 62;
}

// Starts to multiply this warpgroup's 64 rows of the stage's A by all of its B.
__device__ void start_products(float (&sums)[128], const Stage &stage, int warp, bool add) {
    auto a = describe(stage.a[warp / 4 * 64]), b = describe(stage.b[0]);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int term = 0; term < TERMS; term += 16)
        asm volatile("{ .reg .pred add; setp.ne.b32 add, %130, 0;"
                     "  wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16"
                     "  {" PLACES "}, %128, %129, add, 1, 1, 0, 0; }"
                     : SUMS(sums) : "l"(a + term / 8), "l"(b + term / 8), "r"(add + term)
                     : "memory");
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

__device__ void wait_for_products(float (&sums)[128]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS(sums) :: "memory");
}
// ANCHOR_END: wgmma

// ANCHOR: plan
constexpr int BAND = 8, PARTS = COLUMNS / 64;

struct Plan {
    int down, across, steps;

    __device__ int tiles() const { return down * across; }

    // Tiles are numbered down a band of 8, and then across, and then on to the next band.
    __device__ int2 corner(int tile) const {
        int top = tile / (BAND * across) * BAND, height = min(BAND, down - top);
        int in_band = tile - top * across;
        return make_int2(in_band / height * COLUMNS, (top + in_band % height) * ROWS);
    }
};
// ANCHOR_END: plan

// ANCHOR: produce
__device__ void produce(Shared &shared, const TensorMap &a, const TensorMap &b, Plan plan) {
    unsigned turn = 0;
    bool backwards = false;
    for (int tile = blockIdx.x; tile < plan.tiles(); tile += gridDim.x) {
        int2 corner = plan.corner(tile);
        for (int step = 0; step < plan.steps; step++, turn++) {
            int i = turn % STAGES, from = TERMS * (backwards ? plan.steps - 1 - step : step);
            if (turn >= STAGES)
                wait(shared.empty[i], turn / STAGES - 1);
            arrive_expecting(shared.full[i], sizeof(Stage));
            load_box(shared.stages[i].a, a, from, corner.y, shared.full[i]);
            load_box(shared.stages[i].b, b, from, corner.x, shared.full[i]);
        }
        backwards = !backwards;
    }
}
// ANCHOR_END: produce

// ANCHOR: send
// A warp sends 16 × 64 elements to C. Each lane holds 16 pairs of them.
__device__ void send(const unsigned *pairs, Outbox &outbox, const TensorMap &c, int x, int y) {
    int lane = threadIdx.x % 32, row = lane % 16;
    // The copy before last must have finished reading this outbox.
    asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 4; i++, pairs += 4) {
        half *to = &outbox[row][((2 * i + lane / 16) ^ row % 8) * 8];
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                     :: "r"(shared_address(to)),
                        "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3]) : "memory");
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncwarp();
    if (lane == 0)
        asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                     "cp.async.bulk.commit_group;"
                     :: "l"(&c), "r"(x), "r"(y), "r"(shared_address(outbox)) : "memory");
}
// ANCHOR_END: send

// ANCHOR: consume
__device__ void consume(Shared &shared, const TensorMap &c, Plan plan, int warp) {
    float sums[128];
    unsigned finished[64], turn = 0;  // The last tile, rounded to pairs of halves,
    int2 corner;                      // and its place in C.

    auto send_part = [&](int part) {
#pragma unroll
        for (int i = 0; i < PARTS; i++)
            if (i == part)
                send(finished + 16 * i, shared.outboxes[warp][i % 2], c,
                     corner.x + 64 * i, corner.y + 16 * warp);
    };

    for (int tile = blockIdx.x; tile < plan.tiles(); tile += gridDim.x) {
#pragma unroll 1
        for (int step = 0; step < plan.steps; step++, turn++) {
            wait(shared.full[turn % STAGES], turn / STAGES);
            start_products(sums, shared.stages[turn % STAGES], warp, step > 0);
            if (tile != blockIdx.x && step < PARTS)
                send_part(step);
            wait_for_products(sums);
            if (threadIdx.x % 32 == 0)
                arrive(shared.empty[turn % STAGES]);
        }
        corner = plan.corner(tile);
#pragma unroll
        for (int i = 0; i < 64; i++)
            finished[i] = pack(sums[2 * i], sums[2 * i + 1]);
    }
#pragma unroll
    for (int part = 0; part < PARTS; part++)
        send_part(part);
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
// ANCHOR_END: consume

// ANCHOR: kernel
// Blocks of 384 threads, and no more blocks than tiles.
extern "C" __global__ void __launch_bounds__(384, 1)
tensor_hopper(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
              const __grid_constant__ TensorMap c, int m, int n, int k) {
    Shared &shared = dynamic[0];
    if (threadIdx.x < STAGES) {
        init(shared.full[threadIdx.x], 1);
        init(shared.empty[threadIdx.x], CONSUMER_WARPS);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();

    // A tile has a step for each part that it must send. Steps past k only add zeros.
    Plan plan = {(m + ROWS - 1) / ROWS, (n + COLUMNS - 1) / COLUMNS,
                 max((k + TERMS - 1) / TERMS, PARTS)};
    // The shuffle shows the compiler that all the lanes have the same number.
    int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
    if (warp < CONSUMER_WARPS) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        consume(shared, c, plan, warp);
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (threadIdx.x == 32 * CONSUMER_WARPS)
            produce(shared, a, b, plan);
    }
}
// ANCHOR_END: kernel

// The benchmark's ceiling: 256 threads multiply one stage of these values, again and again.
extern "C" __global__ void __launch_bounds__(256, 1)
multiply_only(const uint4 *values, int count, int steps) {
    __shared__ __align__(1024) Stage stage;
#pragma unroll
    for (int i = 0; i < sizeof stage / 16; i += 256)
        ((uint4 *)&stage)[i + threadIdx.x] = values[(i + threadIdx.x) % count];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    float sums[128];
    for (int step = 0; step < steps; step++) {
        start_products(sums, stage, threadIdx.x / 32, step % 64 > 0);
        wait_for_products(sums);
    }
    // A sum of finite values is not NaN, but the compiler cannot know, and must keep the work.
    if (sums[0] != sums[0])
        __trap();
}

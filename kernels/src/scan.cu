// Chapter 11's scans. Each leaves in[0] + ... + in[i] in out[i], modulo 2^32.

typedef unsigned int u32;
typedef unsigned long long u64;

// ANCHOR: racy
// WRONG: a thread can read sums[t - distance] before or after its owner adds to it.
extern "C" __global__ void scan_racy(const u32 *in, size_t n, u32 *out) {
    __shared__ u32 sums[1024];
    u32 t = threadIdx.x;
    sums[t] = t < n ? in[t] : 0;
    __syncthreads();

    for (u32 distance = 1; distance < blockDim.x; distance *= 2) {
        if (t >= distance)
            sums[t] += sums[t - distance];
        __syncthreads();
    }
    if (t < n)
        out[t] = sums[t];
}
// ANCHOR_END: racy

// ANCHOR: block_scan
// All of a block's threads call this. Each gets the sum of the values up to its own.
__device__ u32 block_scan(u32 value) {
    __shared__ u32 sums[1024];
    u32 t = threadIdx.x;
    for (u32 distance = 1; distance < blockDim.x; distance *= 2) {
        sums[t] = value;
        __syncthreads(); // Every thread has written, so now they may read.
        if (t >= distance)
            value += sums[t - distance];
        __syncthreads(); // Every thread has read, so now they may write.
    }
    return value;
}
// ANCHOR_END: block_scan

// ANCHOR: doubling
__device__ bool is_last_thread() { return threadIdx.x == blockDim.x - 1; }

// All of a block's threads call this, and all get the last thread's value.
__device__ u32 from_last_thread(u32 value) {
    __shared__ u32 cell;
    if (is_last_thread())
        cell = value;
    __syncthreads();
    value = cell;
    __syncthreads();
    return value;
}

// Launch one block.
extern "C" __global__ void scan_doubling(const u32 *in, size_t n, u32 *out) {
    u32 before = 0;
    for (size_t start = 0; start < n; start += blockDim.x) {
        size_t i = start + threadIdx.x;
        u32 sum = before + block_scan(i < n ? in[i] : 0);
        if (i < n)
            out[i] = sum;
        before = from_last_thread(sum);
    }
}
// ANCHOR_END: doubling

// ANCHOR: three_launches
extern "C" __global__ void scan_tiles(const u32 *in, size_t n, u32 *out, u32 *totals) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    u32 sum = block_scan(i < n ? in[i] : 0);
    if (i < n)
        out[i] = sum;
    if (is_last_thread())
        totals[blockIdx.x] = sum;
}

// running[tile] is the total of that tile and of all the tiles before it.
extern "C" __global__ void add_earlier_tiles(u32 *out, size_t n, const u32 *running) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && blockIdx.x > 0)
        out[i] += running[blockIdx.x - 1];
}
// ANCHOR_END: three_launches

// ANCHOR: ticket
__device__ u32 tickets = 0;

// All of a block's threads call this. Blocks get the numbers 0, 1, 2... as they start.
__device__ u32 take_ticket() {
    return from_last_thread(is_last_thread() ? atomicInc(&tickets, gridDim.x - 1) : 0);
}
// ANCHOR_END: ticket

// ANCHOR: status
enum State { NOTHING, OWN, RUNNING };

// What a tile has published. The host clears it before each launch.
struct Status {
    volatile u32 state;
    u32 own;     // The tile's own total. It is ready from the state OWN on.
    u32 running; // With all earlier tiles added. It is ready in the state RUNNING.
};
// ANCHOR_END: status

// ANCHOR: look_back
// One thread calls this with its tile's total, and gets the total of all earlier tiles.
__device__ u32 look_back(Status *status, u32 tile, u32 total) {
    status[tile].own = total;
    __threadfence(); // Release.
    status[tile].state = OWN;

    u32 before = 0, state = OWN;
    for (int other = (int)tile - 1; other >= 0 && state != RUNNING; other--) {
        do {
            state = status[other].state;
        } while (state == NOTHING);
        __threadfence(); // Acquire.
        before += state == RUNNING ? status[other].running : status[other].own;
    }

    status[tile].running = before + total;
    __threadfence(); // Release.
    status[tile].state = RUNNING;
    return before;
}
// ANCHOR_END: look_back

// ANCHOR: one_pass
extern "C" __global__ void scan_look_back(const u32 *in, size_t n, u32 *out, Status *status) {
    u32 tile = take_ticket();
    size_t i = (size_t)tile * blockDim.x + threadIdx.x;
    u32 sum = block_scan(i < n ? in[i] : 0);
    u32 before = from_last_thread(is_last_thread() ? look_back(status, tile, sum) : 0);
    if (i < n)
        out[i] = before + sum;
}
// ANCHOR_END: one_pass

// ANCHOR: warp_scan
const u32 ALL_LANES = 0xffffffff;

// All 32 lanes call this. Each gets the sum of the values up to its own.
__device__ u32 warp_scan(u32 value) {
    for (u32 distance = 1; distance < 32; distance *= 2) {
        u32 earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (threadIdx.x % 32 >= distance)
            value += earlier;
    }
    return value;
}

__device__ u32 from_last_lane(u32 value) { return __shfl_sync(ALL_LANES, value, 31); }
// ANCHOR_END: warp_scan

// ANCHOR: row
__device__ uint4 plus(uint4 v, u32 add) {
    return make_uint4(v.x + add, v.y + add, v.z + add, v.w + add);
}

// A row is 128 values, four in each lane. This scans one, and adds `before` throughout.
__device__ uint4 scan_row(uint4 v, u32 before) {
    v.y += v.x;
    v.z += v.y;
    v.w += v.z;
    u32 earlier_lanes = warp_scan(v.w) - v.w;
    return plus(v, before + earlier_lanes);
}
// ANCHOR_END: row

// Four values from in[i] on, with zeros for any that are past the end. 4 divides i.
__device__ uint4 load_four(const u32 *in, size_t i, size_t n) {
    if (i + 4 <= n)
        return *(const uint4 *)(in + i);
    return make_uint4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0);
}

// Writes four values from out[i] on, but none past the end.
__device__ void store_four(u32 *out, size_t i, size_t n, uint4 v) {
    if (i + 4 <= n) {
        *(uint4 *)(out + i) = v;
        return;
    }
    if (i < n)
        out[i] = v.x;
    if (i + 1 < n)
        out[i + 1] = v.y;
    if (i + 2 < n)
        out[i + 2] = v.z;
}

// ANCHOR: warp_look_back
// A State in the high half of one word, and its total in the low half. It fills a sector.
struct alignas(32) Packed {
    volatile u64 word;
};

__device__ u64 pack(State state, u32 total) { return (u64)state << 32 | total; }

// All 32 lanes of one warp call this, and look at 32 earlier tiles at a time.
__device__ u32 warp_look_back(Packed *status, u32 tile, u32 total) {
    u32 lane = threadIdx.x % 32, before = 0, running_lanes = 0;
    if (lane == 0)
        status[tile].word = pack(OWN, total);

    for (int other = (int)(tile - 1 - lane); running_lanes == 0; other -= 32) {
        u64 word;
        do {
            word = other >= 0 ? status[other].word : pack(RUNNING, 0);
        } while (word >> 32 == NOTHING);
        running_lanes = __ballot_sync(ALL_LANES, word >> 32 == RUNNING);
        // If a lower lane has found a running total, that includes my tile already.
        bool included = running_lanes & ((1u << lane) - 1);
        before += from_last_lane(warp_scan(included ? 0 : (u32)word));
    }

    if (lane == 0)
        status[tile].word = pack(RUNNING, before + total);
    return before;
}
// ANCHOR_END: warp_look_back

// ANCHOR: shape
const u32 WARPS = 4, ROWS = 20;
const u32 THREADS = 32 * WARPS, TILE = 128 * ROWS * WARPS;
// ANCHOR_END: shape

// ANCHOR: prefetch
// Asks the L2 cache to fetch the tile that starts at in[start], and does not wait for it.
__device__ void prefetch_tile(const u32 *in, size_t start, size_t n) {
    if (start + TILE <= n)
        for (u32 i = 32 * threadIdx.x; i < TILE; i += 32 * THREADS)
            asm volatile("prefetch.global.L2 [%0];" : : "l"(in + start + i));
}
// ANCHOR_END: prefetch

// ANCHOR: tuned
extern "C" __global__ void __launch_bounds__(THREADS, 4)
scan_tuned(const u32 *in, size_t n, u32 *out, Packed *status, u32 ahead) {
    __shared__ u32 warp_totals[WARPS], warp_befores[WARPS];
    u32 tile = take_ticket(), warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    size_t first = (size_t)tile * TILE + 128 * ROWS * warp + 4 * lane;

    // 1. Ask for all of the tile, and for a later one.
    uint4 rows[ROWS];
#pragma unroll
    for (u32 row = 0; row < ROWS; row++)
        rows[row] = load_four(in, first + 128 * row, n);
    prefetch_tile(in, (size_t)(tile + ahead) * TILE, n);

    // 2. Each warp scans its own rows.
    u32 total = 0;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        rows[row] = scan_row(rows[row], total);
        total = from_last_lane(rows[row].w);
    }
    if (lane == 0)
        warp_totals[warp] = total;
    __syncthreads();

    // 3. Warp 0 works out the total of all that comes before each warp.
    if (warp == 0) {
        u32 own = lane < WARPS ? warp_totals[lane] : 0, sum = warp_scan(own);
        u32 earlier_tiles = warp_look_back(status, tile, from_last_lane(sum));
        if (lane < WARPS)
            warp_befores[lane] = earlier_tiles + sum - own;
    }
    __syncthreads();

    // 4. Add that on the way out.
    u32 before = warp_befores[warp];
#pragma unroll
    for (u32 row = 0; row < ROWS; row++)
        store_four(out, first + 128 * row, n, plus(rows[row], before));
}
// ANCHOR_END: tuned

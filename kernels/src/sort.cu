// Chapter 11's tuned radix sort. It reads the keys once to count their digits, and then moves
// them once for each of their four bytes. This is the Onesweep of Adinets and Merrill (2022).

typedef unsigned int u32;

const u32 ALL_LANES = 0xffffffff;

// ANCHOR: shape
// A block has a thread for each value of a digit. A row is 32 keys, one in each lane.
const u32 DIGITS = 256, WARPS = DIGITS / 32, ROWS = 32, TILE = DIGITS * ROWS;

// One byte of a key, from 0 for the lowest. It is `key >> 8 * byte & 255`, in one instruction.
__device__ u32 digit_of(u32 key, u32 byte) { return __byte_perm(key, 0, 0x4440 + byte); }
// ANCHOR_END: shape

__device__ void count_key(u32 *bins, u32 key) {
    for (u32 byte = 0; byte < 4; byte++)
        atomicAdd(&bins[DIGITS * byte + digit_of(key, byte)], 1);
}

// Adds a histogram of each of the four bytes to counts[0..1024]. A block has 1024 threads.
extern "C" __global__ void __launch_bounds__(4 * DIGITS, 2)
count_digits(const u32 *keys, u32 n, u32 *counts) {
    __shared__ u32 bins[4 * DIGITS];
    bins[threadIdx.x] = 0;
    __syncthreads();

    u32 first = blockIdx.x * blockDim.x + threadIdx.x;
    for (u32 i = first; i < n / 4; i += gridDim.x * blockDim.x) {
        uint4 four = ((const uint4 *)keys)[i];
        count_key(bins, four.x);
        count_key(bins, four.y);
        count_key(bins, four.z);
        count_key(bins, four.w);
    }
    if (first < n % 4)
        count_key(bins, keys[n - 1 - first]);
    __syncthreads();

    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

// An exclusive scan. All 256 threads call this, once, and each gets the sum of the earlier values.
__device__ u32 sum_before(u32 value) {
    __shared__ u32 warp_totals[WARPS];
    u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32, sum = value;
    for (u32 distance = 1; distance < 32; distance *= 2) {
        u32 earlier = __shfl_up_sync(ALL_LANES, sum, distance);
        sum += lane >= distance ? earlier : 0;
    }
    if (lane == 31)
        warp_totals[warp] = sum;
    __syncthreads();
    for (u32 other = 0; other < WARPS; other++)
        sum += other < warp ? warp_totals[other] : 0;
    return sum - value;
}

// Turns each digit's count into the place where its keys start. A block takes one byte.
extern "C" __global__ void counts_to_starts(u32 *counts) {
    u32 i = blockIdx.x * DIGITS + threadIdx.x;
    counts[i] = sum_before(counts[i]);
}

// ANCHOR: agree
// A mask of the lanes that agree with me about one bit. It is this, in fewer instructions:
//     u32 ones = __ballot_sync(ALL_LANES, digit & bit);
//     return digit & bit ? ones : ~ones;
__device__ u32 lanes_that_agree(u32 digit, u32 bit) {
    u32 lanes;
    asm volatile("{ .reg .pred set;"
                 "  setp.ne.u32 set, %1, 0;"
                 "  vote.sync.ballot.b32 %0, set, 0xffffffff;"
                 "  @!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(digit & bit));
    return lanes;
}
// ANCHOR_END: agree

// ANCHOR: peers
// All 32 lanes call this. Each gets the next free place for its digit, in the order of the lanes.
__device__ u32 take_place(u32 *places, u32 digit) {
    u32 lane = threadIdx.x % 32, peers = ALL_LANES;
    for (u32 bit = 1; bit < DIGITS; bit *= 2)
        peers &= lanes_that_agree(digit, bit);

    u32 rank = __popc(peers & ((1u << lane) - 1));
    u32 last_peer = 31 - __clz(peers), first_place = 0;
    if (lane == last_peer)
        first_place = atomicAdd(&places[digit], rank + 1);
    __syncwarp(); // This row takes its places before the next one does.
    return __shfl_sync(ALL_LANES, first_place, last_peer) + rank;
}
// ANCHOR_END: peers

// ANCHOR: look_back
// A tile's word for a digit is 0 at first. Later it has a count, and one of these bits.
const u32 OWN = 1u << 30, RUNNING = 1u << 31;
__device__ bool is_running(u32 word) { return word >= RUNNING; }
__device__ u32 count_in(u32 word) { return word & ~(OWN | RUNNING); }

// Returns how many keys of the earlier tiles have this digit. It asks four tiles at once.
__device__ u32 look_back(volatile u32 status[][DIGITS], u32 tile, u32 digit, u32 count) {
    u32 before = 0, word = OWN;
    for (int other = (int)tile - 1; !is_running(word); other -= 4) {
        u32 words[4];
        for (int k = 0; k < 4; k++)
            words[k] = other >= k ? status[other - k][digit] : RUNNING;
        for (int k = 0; k < 4 && !is_running(word); k++) {
            for (word = words[k]; word == 0;)
                word = status[other - k][digit];
            before += count_in(word);
        }
    }
    status[tile][digit] = RUNNING | (before + count);
    return before;
}
// ANCHOR_END: look_back

__device__ u32 tickets = 0;

// ANCHOR: sort_byte
extern "C" __global__ void __launch_bounds__(DIGITS, 4)
sort_byte(const u32 *in, u32 n, u32 byte, u32 *out, const u32 starts[][DIGITS],
          volatile u32 status[][DIGITS]) {
    __shared__ u32 ticket, places[WARPS][DIGITS], sorted[TILE], moves[DIGITS];
    u32 t = threadIdx.x, warp = t / 32, lane = t % 32;
    if (t == 0)
        ticket = atomicInc(&tickets, gridDim.x - 1);
    for (u32 w = 0; w < WARPS; w++)
        places[w][t] = 0;
    __syncthreads();

    // 1. Each warp loads its rows, and counts their digits. Spare lanes get the largest key.
    u32 tile = ticket, size = min(TILE, n - tile * TILE), first = 32 * ROWS * warp + lane;
    const u32 *mine = in + tile * TILE + first;
    u32 keys[ROWS];
#pragma unroll
    for (u32 row = 0; row < ROWS; row++)
        keys[row] = first + 32 * row < size ? mine[32 * row] : 0xffffffff;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++)
        atomicAdd(&places[warp][digit_of(keys[row], byte)], 1);
    __syncthreads();

    // 2. Thread t publishes the count of digit t, and turns the warps' counts into places.
    u32 count = 0;
    for (u32 w = 0; w < WARPS; w++)
        count += places[w][t];
    status[tile][t] = OWN | count;
    u32 start_in_tile = sum_before(count);
    for (u32 w = 0, place = start_in_tile; w < WARPS; w++) {
        u32 of_warp = places[w][t];
        places[w][t] = place;
        place += of_warp;
    }
    __syncthreads();

    // 3. Sort the tile, in shared memory.
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        asm volatile("" : "+r"(keys[row])); // Find the digit again, and save a register.
        sorted[take_place(places[warp], digit_of(keys[row], byte))] = keys[row];
    }

    // 4. Thread t finds how far the keys with digit t move, from the tile to the output.
    moves[t] = starts[byte][t] + look_back(status, tile, t, count) - start_in_tile;
    __syncthreads();

    // 5. Neighbouring threads write neighbouring keys.
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        u32 i = DIGITS * row + t, key = sorted[i], to = i + moves[digit_of(key, byte)];
        if (i < size)
            out[to] = key;
    }
}
// ANCHOR_END: sort_byte

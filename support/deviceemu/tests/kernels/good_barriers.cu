// Correct kernels that use barriers and warps. The first word of a name says what it computes:
// see findings/correct.rs.
#define KERNEL(name, ...) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)
#define ALL 0xffffffffu
#define INDEX (int)(blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(copy_with_an_early_return, 4, 256, 1000) {
    __shared__ int tile[256];
    if (INDEX >= n) return;
    tile[threadIdx.x ^ 1] = in[INDEX ^ 1];
    __syncthreads();
    out[INDEX] = tile[threadIdx.x];
}

KERNEL(copy_inside_a_guard, 3, 128, 300) {
    __shared__ int tile[128];
    if (INDEX < n) {
        tile[threadIdx.x ^ 1] = in[INDEX ^ 1];
        __syncthreads();
        out[INDEX] = tile[threadIdx.x];
    }
}

KERNEL(copy_with_a_store_before_returning, 1, 128, 128) {
    __shared__ int tile[128];
    int t = threadIdx.x;
    if (t >= 50) {
        out[t] = in[t];
        return;
    }
    tile[t ^ 1] = in[t ^ 1];
    __syncthreads();
    out[t] = tile[t];
}

KERNEL(sum_with_threads_returning_each_step, 1, 128, 128) {
    __shared__ int sums[128];
    int t = threadIdx.x;
    sums[t] = in[t];
    for (int step = blockDim.x / 2; step; step /= 2) {
        __syncthreads();
        if (t >= step) return;
        sums[t] += sums[t + step];
    }
    *out = sums[0];
}

KERNEL(copy_with_a_barrier_in_some_blocks, 4, 64, 256) {
    __shared__ int tile[64];
    int x = in[INDEX];
    if (blockIdx.x % 2) {
        tile[threadIdx.x ^ 32] = in[INDEX ^ 32];
        __syncthreads();
        x = tile[threadIdx.x];
    }
    out[INDEX] = x;
}

KERNEL(copy_by_bytes, 10, 102, 255) {
    ((char*)out)[INDEX] = ((const char*)in)[INDEX];
}

KERNEL(copy_with_each_block_a_byte_of_each_word, 4, 100, 100) {
    int at = 4 * threadIdx.x + blockIdx.x;
    ((char*)out)[at] = ((const char*)in)[at];
}

KERNEL(copy_with_each_warp_half_of_a_shared_word, 1, 64, 32) {
    __shared__ __align__(4) short halves[64];
    int at = threadIdx.x % 32 * 2 + threadIdx.x / 32;
    halves[at] = ((const short*)in)[at];
    __syncthreads();
    if (threadIdx.x < 32) out[threadIdx.x] = ((int*)halves)[threadIdx.x];
}

KERNEL(reverse_ordered_by_syncwarp, 1, 32, 32) {
    __shared__ int tile[32];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncwarp();
    out[threadIdx.x] = tile[31 - threadIdx.x];
}

KERNEL(reverse_in_global_ordered_by_syncwarp, 1, 32, 32) {
    fresh[threadIdx.x] = in[threadIdx.x];
    __syncwarp();
    out[threadIdx.x] = fresh[31 - threadIdx.x];
}

KERNEL(reverse_in_part_of_a_warp, 1, 32, 20) {
    __shared__ int tile[32];
    unsigned mask = __ballot_sync(ALL, threadIdx.x < n);
    if (threadIdx.x < n) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncwarp(mask);
        out[threadIdx.x] = tile[n - 1 - threadIdx.x];
    }
}

KERNEL(copy_with_syncwarp_in_two_branches, 1, 32, 32) {
    __shared__ int tile[32];
    int t = threadIdx.x;
    if (t % 2) {
        tile[t - 1] = in[t - 1];
        __syncwarp();
        atomicAdd(out + t, tile[t]);
    } else {
        tile[t + 1] = -in[t + 1];
        tile[t + 1] *= -1;
        __syncwarp();
        out[t] = tile[t];
    }
}

KERNEL(sum_finished_by_one_warp, 8, 128, 1000) {
    __shared__ int sums[128];
    int t = threadIdx.x;
    sums[t] = INDEX < n ? in[INDEX] : 0;
    __syncthreads();
    if (t < 64) sums[t] += sums[t + 64];
    __syncthreads();
    if (t < 32) {
        for (int step = 32; step; step /= 2) {
            int x = sums[t] + sums[t + step];
            __syncwarp();
            sums[t] = x;
            __syncwarp();
        }
    }
    if (t == 0) atomicAdd(out, sums[0]);
}

KERNEL(sum_by_shuffles, 3, 96, 1009) {
    __shared__ int partial[32];
    int x = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) x += in[i];
    for (int step = 16; step; step /= 2) x += __shfl_down_sync(ALL, x, step);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = x;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    x = threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0;
    for (int step = 16; step; step /= 2) x += __shfl_xor_sync(ALL, x, step);
    if (threadIdx.x == 0) atomicAdd(out, x);
}

// A full mask need not count the lanes that a block of 100 lacks.
KERNEL(count_in_a_short_warp, 2, 100, 200) {
    unsigned odd = __ballot_sync(ALL, in[INDEX] % 2);
    if (threadIdx.x % 32 == 0) atomicAdd(out, __popc(odd));
}

KERNEL(count_at_a_barrier, 4, 256, 1000) {
    int odd = __syncthreads_count(INDEX < n && in[INDEX] % 2);
    if (threadIdx.x == 0) atomicAdd(out, odd);
}

KERNEL(reverse_in_global_ordered_by_syncthreads, 1, 200, 200) {
    fresh[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = fresh[n - 1 - threadIdx.x];
}

KERNEL(reverse_in_place, 1, 200, 200) {
    out[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    int x = out[n - 1 - threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = x;
}

KERNEL(sum_in_global_by_each_block, 4, 64, 256) {
    fresh[INDEX] = in[INDEX];
    for (int step = 32; step; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) fresh[INDEX] += fresh[INDEX + step];
    }
    if (threadIdx.x == 0) atomicAdd(out, fresh[INDEX]);
}

KERNEL(scan_with_two_buffers, 1, 300, 300, 2400) {
    extern __shared__ int buffers[];
    int t = threadIdx.x, *from = buffers, *to = buffers + n;
    from[t] = in[t];
    for (int step = 1; step < n; step *= 2) {
        __syncthreads();
        to[t] = from[t] + (t >= step ? from[t - step] : 0);
        int* old = from;
        from = to, to = old;
    }
    out[t] = from[t];
}

KERNEL(scan_up_and_down_a_tree, 1, 128, 256) {
    __shared__ int sums[256];
    for (int i = threadIdx.x; i < n; i += blockDim.x) sums[i] = in[i];
    for (int step = 1; step < n; step *= 2) {
        __syncthreads();
        int i = (threadIdx.x + 1) * 2 * step - 1;
        if (i < n) sums[i] += sums[i - step];
    }
    for (int step = n / 4; step; step /= 2) {
        __syncthreads();
        int i = (threadIdx.x + 1) * 2 * step - 1;
        if (i + step < n) sums[i + step] += sums[i];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = sums[i];
}

KERNEL(sort_by_bitonic_exchange, 1, 256, 256) {
    __shared__ int keys[256];
    int t = threadIdx.x;
    keys[t] = in[t];
    for (int run = 2; run <= n; run *= 2)
        for (int gap = run / 2; gap; gap /= 2) {
            __syncthreads();
            int other = t ^ gap;
            if (other > t && (keys[t] > keys[other]) == !(t & run)) {
                int x = keys[t];
                keys[t] = keys[other];
                keys[other] = x;
            }
        }
    __syncthreads();
    out[t] = keys[t];
}

KERNEL(stencil_with_a_halo, 4, 64, 256) {
    __shared__ int tile[66];
    int t = threadIdx.x + 1;
    tile[t] = in[INDEX];
    if (t == 1) tile[0] = INDEX > 0 ? in[INDEX - 1] : 0;
    if (t == 64) tile[65] = INDEX + 1 < n ? in[INDEX + 1] : 0;
    __syncthreads();
    out[INDEX] = tile[t - 1] + tile[t] + tile[t + 1];
}

KERNEL(transpose_through_a_padded_tile, 3x3, 16x16, 1600) {
    __shared__ int tile[16][17];
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < 40 && y < 40) tile[threadIdx.y][threadIdx.x] = in[y * 40 + x];
    __syncthreads();
    x = blockIdx.y * 16 + threadIdx.x, y = blockIdx.x * 16 + threadIdx.y;
    if (x < 40 && y < 40) out[y * 40 + x] = tile[threadIdx.x][threadIdx.y];
}

KERNEL(square_by_tiles, 3x3, 16x16, 1600) {
    __shared__ int a[16][16], b[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty, sum = 0;
    for (int base = 0; base < 40; base += 16) {
        a[ty][tx] = y < 40 && base + tx < 40 ? in[y * 40 + base + tx] : 0;
        b[ty][tx] = x < 40 && base + ty < 40 ? in[(base + ty) * 40 + x] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += a[ty][k] * b[k][tx];
        __syncthreads();
    }
    if (x < 40 && y < 40) out[y * 40 + x] = sum;
}

struct Padded { char tag; int value; };
struct alignas(16) Roomy { int value; char tag; };

template <class T> __device__ void copy_structs(int* out, const int* in, T* first, T* second) {
    int t = threadIdx.x;
    first[t].tag = 1;
    first[t].value = in[t];
    __syncthreads();
    second[t ^ 1] = first[t ^ 1];
    __syncthreads();
    out[t] = second[t].value * second[t].tag;
}

KERNEL(copy_padded_structs_in_shared, 1, 64, 64) {
    __shared__ Padded first[64], second[64];
    copy_structs(out, in, first, second);
}

KERNEL(copy_padded_structs_from_global, 1, 64, 512) {
    __shared__ Padded second[64];
    copy_structs(out, in, (Padded*)fresh, second);
    for (int i = 64 + threadIdx.x; i < n; i += 64) out[i] = in[i];
}

KERNEL(copy_aligned_structs_in_global, 1, 64, 512) {
    copy_structs(out, in, (Roomy*)fresh, (Roomy*)fresh + 64);
    for (int i = 64 + threadIdx.x; i < n; i += 64) out[i] = in[i];
}

// The compiler loads the whole tile with wide loads, though only its first `n` words count.
KERNEL(sum_of_three_in_a_tile_of_four, 1, 3, 3) {
    __shared__ __align__(16) int tile[4];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) *out = tile[0] + tile[1] + tile[2];
}

// Whichever thread writes last, the value is the same.
KERNEL(copy_with_every_thread_raising_one_flag, 4, 64, 256) {
    fresh[0] = 1;
    out[INDEX] = in[INDEX];
}

// The compiler's last wide load reaches past the array.
KERNEL(sum_of_a_tile_of_seven, 1, 7, 7) {
    __shared__ __align__(16) int tile[7];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    int sum = 0;
    for (int i = 0; i < 7; i++) sum += tile[i];
    if (threadIdx.x == 0) *out = sum;
}

// The compiler loads a neighbour's `w` too, while the neighbour writes it.
KERNEL(copy_while_neighbours_write_a_fourth_member, 1, 64, 64) {
    __shared__ int4 bodies[64];
    int t = threadIdx.x;
    bodies[t ^ 32] = make_int4(in[t], 0, 0, 0);
    __syncthreads();
    int4* other = &bodies[t ^ 32];
    int x = other->x + other->y + other->z;
    bodies[t].w = x;
    __syncthreads();
    out[t] = bodies[t].w;
}

KERNEL(copy_through_bit_fields_in_fresh_memory, 1, 64, 64) {
    struct Packed { unsigned tag : 4, value : 9; }* packed = (Packed*)fresh;
    packed[threadIdx.x].tag = 3;
    packed[threadIdx.x].value = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x ^ 1] = packed[threadIdx.x ^ 1].value;
}

struct alignas(32) Spacious { int value; char tag; };

KERNEL(copy_structs_that_are_mostly_padding, 1, 64, 64) {
    __shared__ Spacious first[64], second[64];
    copy_structs(out, in, first, second);
}

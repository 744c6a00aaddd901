// Chapter 15: GPT-2's linear layers with 16-bit weights, each fused with the work around it.
// A block works out a few rows. Each thread has 8 columns, so `cols` must be a multiple of 8.
// Launch cols / 8 threads, rounded up to whole warps.

struct Input { int token, position; };

// ANCHOR: types
struct alignas(16) Floats { float at[8]; };

// The f16 that is in the low 16 bits.
__device__ float widen(unsigned bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((unsigned short)bits));
    return value;
}

// The dot product of eight weights, two in each word, and eight floats.
__device__ float dot(uint4 weights, Floats x) {
    unsigned words[4] = {weights.x, weights.y, weights.z, weights.w};
    float sum = 0;
    for (int i = 0; i < 8; i++)
        sum += widen(words[i / 2] >> i % 2 * 16) * x.at[i];
    return sum;
}
// ANCHOR_END: types

__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}

// The sum of one number from each of the block's warps.
__device__ float gather(const float *parts) {
    int warps = blockDim.x / 32;
    float sum = 0;
    // Each instruction runs once and must first be fetched, so short code is fast code here.
#pragma unroll 1
    for (int first = 0; first < warps; first += 4)
        for (int i = 0; i < 4; i++)
            if (first + i < warps)
                sum += parts[first + i];
    return sum;
}

// This thread's eight numbers of a vector, or zeros if the vector ends before them.
__device__ Floats load_eight(const float *vector, int cols) {
    return 8 * threadIdx.x < cols ? ((const Floats *)vector)[threadIdx.x] : Floats{};
}

struct Norm { const float *gain, *bias; float epsilon; };

// A layer norm of the vector that the block's threads hold between them.
__device__ Floats normalise(Floats x, Norm norm, int cols) {
    Floats gain = load_eight(norm.gain, cols), bias = load_eight(norm.bias, cols);
    __shared__ alignas(16) float sums[32], squares[32];
    float sum = 0, square = 0, share = __fdividef(1, cols);
    for (int i = 0; i < 8; i++)
        sum += x.at[i], square += x.at[i] * x.at[i];
    sum = warp_sum(sum), square = warp_sum(square);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum, squares[threadIdx.x / 32] = square;
    __syncthreads();
    float mean = gather(sums) * share, variance = gather(squares) * share - mean * mean;
    float scale = rsqrtf(fmaxf(variance, 0) + norm.epsilon);
    for (int i = 0; i < 8; i++)
        x.at[i] = (x.at[i] - mean) * scale * gain.at[i] + bias.at[i];
    return x;
}

// ANCHOR: prefetch
// The grid's threads ask for `bytes` to be brought into the L2 cache, and do not wait for them.
__device__ void prefetch(const char *start, int bytes) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
#pragma unroll 1
    for (int i = thread * 128; i < bytes; i += threads * 128)
        asm volatile("prefetch.global.L2 [%0];" : : "l"(start + i));
}
// ANCHOR_END: prefetch

// ANCHOR: product
// A matrix and its bias, and where the weights of the product after it begin.
struct Matrix {
    const uint4 *weights;
    const float *bias;
    const char *next;
    int rows, cols, next_bytes;
};

// A row of a product. Only the thread that is its `owner` has the sum.
struct Row { int index; bool owner; float sum; };

template <int ROWS> __device__ Row my_row(int rows) {
    int first = blockIdx.x * ROWS, thread = threadIdx.x;
    return {min(first + thread % ROWS, rows - 1), thread < ROWS && first + thread < rows};
}

// The block works out ROWS rows of weights × x + bias. With NORM, x is normalised first.
template <int ROWS, bool NORM>
__device__ Row product(Matrix m, const float *x, Norm norm = {}) {
    // Ask for everything from global memory before waiting for any of it.
    int first = blockIdx.x * ROWS, eights = m.cols / 8, col = min((int)threadIdx.x, eights - 1);
    Floats my_x = load_eight(x, m.cols);
    uint4 mine[ROWS];
    for (int r = 0; r < ROWS; r++)
        mine[r] = __ldcs(&m.weights[min(first + r, m.rows - 1) * eights + col]);
    Row row = my_row<ROWS>(m.rows);
    row.sum = m.bias[row.index];

    if (NORM)
        my_x = normalise(my_x, norm, m.cols);
    float sums[ROWS];
    for (int r = 0; r < ROWS; r++)
        sums[r] = dot(mine[r], my_x);
    prefetch(m.next, m.next_bytes);
    for (int r = 0; r < ROWS; r++)
        sums[r] = warp_sum(sums[r]);
    __shared__ alignas(16) float parts[ROWS][32 + 4];
    if (threadIdx.x % 32 == 0)
        for (int r = 0; r < ROWS; r++)
            parts[r][threadIdx.x / 32] = sums[r];
    __syncthreads();
    if (row.owner)
        row.sum += gather(parts[threadIdx.x]);
    return row;
}
// ANCHOR_END: product

// ANCHOR: kernels
extern "C" __global__ void __launch_bounds__(1024, 1)
norm_linear_gelu(Matrix m, const float *x, float *y, Norm norm) {
    Row row = product<4, true>(m, x, norm);
    float sum = row.sum, bend = 1.5957691216f * (sum + 0.044715f * sum * sum * sum);
    if (row.owner)
        y[row.index] = __fdividef(sum, 1 + __expf(fminf(-bend, 80)));
}

extern "C" __global__ void __launch_bounds__(1024, 1) linear_add(Matrix m, const float *x, float *y) {
    Row row = my_row<2>(m.rows);
    float old = row.owner ? y[row.index] : 0;
    row = product<2, false>(m, x);
    if (row.owner)
        y[row.index] = old + row.sum;
}
// ANCHOR_END: kernels

// The first `cols` rows are the query. The rest, a key and a value, go straight into the cache.
extern "C" __global__ void __launch_bounds__(1024, 1)
norm_linear_remember(Matrix m, const float *x, float *query, Norm norm, const Input *input,
                     float *cache) {
    int position = input->position;
    Row row = product<4, true>(m, x, norm);
    float *to = row.index < m.cols ? query : cache + (2 * position - 1) * m.cols;
    if (row.owner)
        to[row.index] = row.sum;
}

extern "C" __global__ void __launch_bounds__(1024, 1)
norm_linear(Matrix m, const float *x, float *y, Norm norm) {
    Row row = product<4, true>(m, x, norm);
    if (row.owner)
        y[row.index] = row.sum;
}

// As `embed`, in gpt.cu, from a table of 16-bit floats.
extern "C" __global__ void embed_f16(const unsigned short *tokens, const float *positions,
                                     const Input *input, float *x, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < width)
        x[i] = widen(tokens[(size_t)input->token * width + i]) +
               positions[input->position * width + i];
}

// Lower than any score, yet finite: infinity less infinity would be NaN.
constexpr float LOWEST = -3e38f;
constexpr int GROUPS = 64, AHEAD = 3;
struct alignas(16) Four { float at[4]; };

// As `attend`, in gpt.cu, with more loads in flight. A token goes to a group of 16 lanes, each of
// which has four numbers of the head, so `size` must be a multiple of 4. A group asks for AHEAD
// tokens at once. Launch a block of 1,024 threads for each head.
extern "C" __global__ void __launch_bounds__(16 * GROUPS, 1)
attend_wide(const float *query, const float *cache, const Input *input, float *y, int width,
            int size) {
    int group = threadIdx.x / 16, part = threadIdx.x % 16, head = blockIdx.x * size;
    int column = head + min(4 * part, size - 4), last = input->position;
    Four q = 4 * part < size ? *(const Four *)(query + column) : Four{}, mix = {};
    float top = LOWEST, total = 0, scale = rsqrtf(size);
#pragma unroll 1
    for (int first = 0; first <= last; first += AHEAD * GROUPS) {
        Four keys[AHEAD], values[AHEAD];
        for (int i = 0; i < AHEAD; i++) {
            const float *row = cache + min(first + group + i * GROUPS, last) * 2 * width + column;
            keys[i] = *(const Four *)row, values[i] = *(const Four *)(row + width);
        }
        float scores[AHEAD], new_top = top;
        for (int i = 0; i < AHEAD; i++) {
            float score = 0;
            for (int d = 0; d < 4; d++)
                score += q.at[d] * keys[i].at[d];
            for (int distance = 8; distance > 0; distance /= 2)
                score += __shfl_xor_sync(0xffffffff, score, distance);
            scores[i] = first + group + i * GROUPS <= last ? score * scale : LOWEST;
            new_top = fmaxf(new_top, scores[i]);
        }
        float shrink = __expf(top - new_top);
        top = new_top, total *= shrink;
        for (int d = 0; d < 4; d++)
            mix.at[d] *= shrink;
        for (int i = 0; i < AHEAD; i++) {
            float weight = __expf(scores[i] - top);
            total += weight;
            for (int d = 0; d < 4; d++)
                mix.at[d] += weight * values[i].at[d];
        }
    }

    __shared__ float tops[GROUPS], totals[GROUPS];
    __shared__ Four mixes[GROUPS][16 + 1];
    mixes[group][part] = mix;
    if (part == 0)
        tops[group] = top, totals[group] = total;
    __syncthreads();

    // Put the groups' parts together, with four lanes for each number of the head.
    int number = threadIdx.x / 4, lane = threadIdx.x % 32;
    if (number >= 64)
        return;
    top = fmaxf(tops[lane], tops[lane + 32]);
    for (int distance = 16; distance > 0; distance /= 2)
        top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, distance));
    float sum = total = 0;
    for (int i = 0; i < GROUPS / 4; i++) {
        int from = 4 * i + lane % 4;
        float shrink = __expf(tops[from] - top);
        total += shrink * totals[from], sum += shrink * mixes[from][number / 4].at[number % 4];
    }
    for (int distance = 2; distance > 0; distance /= 2) {
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
        total += __shfl_xor_sync(0xffffffff, total, distance);
    }
    if (lane % 4 == 0 && number < size)
        y[head + number] = __fdividef(sum, total);
}

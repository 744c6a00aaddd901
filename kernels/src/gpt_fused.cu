// Chapter 15: GPT-2's linear layers with 16-bit weights, each fused with the work around it.
// A block works out ROWS rows. Each thread has 8 columns, so `cols` must be a multiple of 8.
// Launch cols / 8 threads, rounded up to whole warps.

struct Input { int token, position; };

// ANCHOR: types
constexpr int ROWS = 4;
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
    for (int i = 0; i < 4; i++)
        sum += widen(words[i]) * x.at[2 * i] + widen(words[i] >> 16) * x.at[2 * i + 1];
    return sum;
}
// ANCHOR_END: types

__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}

// Leaves each warp's sum in `parts`. After a barrier, `gather` gives the block's.
__device__ void scatter(float value, float *parts) {
    value = warp_sum(value);
    if (threadIdx.x % 32 == 0)
        parts[threadIdx.x / 32] = value;
}

__device__ float gather(const float *parts) {
    float sum = 0;
    for (int warp = 0; warp < blockDim.x / 32; warp++)
        sum += parts[warp];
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
    __shared__ float sums[32], squares[32];
    float sum = 0, square = 0;
    for (int i = 0; i < 8; i++)
        sum += x.at[i];
    scatter(sum, sums);
    __syncthreads();
    float mean = gather(sums) / cols;
    for (int i = 0; i < 8; i++)
        square += (x.at[i] - mean) * (x.at[i] - mean);
    scatter(8 * threadIdx.x < cols ? square : 0, squares);
    __syncthreads();
    float scale = rsqrtf(gather(squares) / cols + norm.epsilon);
    for (int i = 0; i < 8; i++)
        x.at[i] = (x.at[i] - mean) * scale * gain.at[i] + bias.at[i];
    return x;
}

// ANCHOR: product
// Thread r gets the block's row r of weights × x + bias. With NORM, x is normalised first.
template <bool NORM>
__device__ float product(const uint4 *weights, const float *bias, const float *x, int rows,
                         int cols, Norm norm = {}) {
    // Ask for everything from global memory before waiting for any of it.
    int first = blockIdx.x * ROWS, eights = cols / 8, col = min((int)threadIdx.x, eights - 1);
    uint4 mine[ROWS];
    for (int r = 0; r < ROWS; r++)
        mine[r] = __ldcs(&weights[(size_t)min(first + r, rows - 1) * eights + col]);
    float my_bias = bias[min(first + (int)threadIdx.x % ROWS, rows - 1)];
    Floats my_x = load_eight(x, cols);

    if (NORM)
        my_x = normalise(my_x, norm, cols);
    float sums[ROWS];
    for (int r = 0; r < ROWS; r++)
        sums[r] = warp_sum(dot(mine[r], my_x));
    __shared__ float parts[ROWS][32 + 1];
    if (threadIdx.x % 32 == 0)
        for (int r = 0; r < ROWS; r++)
            parts[r][threadIdx.x / 32] = sums[r];
    __syncthreads();
    return threadIdx.x < ROWS ? gather(parts[threadIdx.x]) + my_bias : 0;
}

// The row that this thread is to store, or -1.
__device__ int my_row(int rows) {
    int row = blockIdx.x * ROWS + threadIdx.x;
    return threadIdx.x < ROWS && row < rows ? row : -1;
}
// ANCHOR_END: product

// ANCHOR: kernels
extern "C" __global__ void __launch_bounds__(1024)
norm_linear_gelu(const uint4 *weights, const float *bias, const float *x, float *y, int rows,
                 int cols, const float *gain, const float *shift, float epsilon) {
    float sum = product<true>(weights, bias, x, rows, cols, {gain, shift, epsilon});
    int row = my_row(rows);
    if (row >= 0)
        y[row] = sum * (0.5f + 0.5f * tanhf(0.7978845608f * (sum + 0.044715f * sum * sum * sum)));
}

extern "C" __global__ void __launch_bounds__(1024)
linear_add(const uint4 *weights, const float *bias, const float *x, float *y, int rows, int cols) {
    int row = my_row(rows);
    float old = row >= 0 ? y[row] : 0;
    float sum = product<false>(weights, bias, x, rows, cols);
    if (row >= 0)
        y[row] = old + sum;
}
// ANCHOR_END: kernels

// The first `cols` rows are the query. The rest, a key and a value, go straight into the cache.
extern "C" __global__ void __launch_bounds__(1024)
norm_linear_remember(const uint4 *weights, const float *bias, const float *x, float *query,
                     int rows, int cols, const float *gain, const float *shift, float epsilon,
                     const Input *input, float *cache) {
    int row = my_row(rows), position = input->position;
    float sum = product<true>(weights, bias, x, rows, cols, {gain, shift, epsilon});
    if (row >= cols)
        cache[position * 2 * cols + row - cols] = sum;
    else if (row >= 0)
        query[row] = sum;
}

extern "C" __global__ void __launch_bounds__(1024)
norm_linear(const uint4 *weights, const float *bias, const float *x, float *y, int rows, int cols,
            const float *gain, const float *shift, float epsilon) {
    float sum = product<true>(weights, bias, x, rows, cols, {gain, shift, epsilon});
    int row = my_row(rows);
    if (row >= 0)
        y[row] = sum;
}

// As `embed`, in gpt.cu, from a table of 16-bit floats.
extern "C" __global__ void embed_f16(const unsigned short *tokens, const float *positions,
                                     const Input *input, float *x, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < width)
        x[i] = widen(tokens[(size_t)input->token * width + i]) +
               positions[input->position * width + i];
}

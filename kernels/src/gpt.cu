// Chapter 15: one token of GPT-2, with a kernel for each operation, all in 32-bit floats.
// `input` is in device memory. It says which token is being read, and where it is in the text.

// ANCHOR: embed
struct Input { int token, position; };

extern "C" __global__ void embed(const float *tokens, const float *positions, const Input *input,
                                 float *x, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < width)
        x[i] = tokens[(size_t)input->token * width + i] + positions[input->position * width + i];
}
// ANCHOR_END: embed

// ANCHOR: linear
// Every lane gets the sum.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}

// y = weights × x + bias, with a warp for each row.
extern "C" __global__ void linear(const float *weights, const float *bias, const float *x,
                                  float *y, int rows, int cols) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0;
    for (int col = lane; col < cols; col += 32)
        sum += weights[(size_t)row * cols + col] * x[col];
    sum = warp_sum(sum);
    if (lane == 0)
        y[row] = sum + bias[row];
}
// ANCHOR_END: linear

// ANCHOR: layer_norm
// Launch one warp.
extern "C" __global__ void layer_norm(const float *x, const float *gain, const float *bias,
                                      float *y, int width, float epsilon) {
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < width; i += 32)
        sum += x[i];
    float mean = warp_sum(sum) / width;
    for (int i = threadIdx.x; i < width; i += 32)
        squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(warp_sum(squares) / width + epsilon);
    for (int i = threadIdx.x; i < width; i += 32)
        y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}
// ANCHOR_END: layer_norm

extern "C" __global__ void gelu(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 0.5f + 0.5f * tanhf(0.7978845608f * (x[i] + 0.044715f * x[i] * x[i] * x[i]));
}

extern "C" __global__ void add_to(float *x, const float *change, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] += change[i];
}

// ANCHOR: remember
// `qkv` is a query, a key and a value. A row of `cache` is one token's key and value.
extern "C" __global__ void remember(const float *qkv, const Input *input, float *cache, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 2 * width)
        cache[input->position * 2 * width + i] = qkv[width + i];
}
// ANCHOR_END: remember

__device__ float warp_max(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, distance));
    return value;
}

// Lower than any score, yet finite: infinity less infinity would be NaN.
constexpr float LOWEST = -3e38f;
constexpr int WARPS = 32;

// A lane's two numbers of a head, which has `size` of them, 64 at most.
__device__ float2 load_pair(const float *head, int size) {
    int lane = threadIdx.x % 32;
    return {lane < size ? head[lane] : 0, lane + 32 < size ? head[lane + 32] : 0};
}

// Launch a block of 1,024 threads for each head.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
attend(const float *query, const float *cache, const Input *input, float *y, int width, int size) {
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, head = blockIdx.x * size;
    // ANCHOR: attend
    int last = input->position;
    float2 q = load_pair(query + head, size), mix = {0, 0};
    float top = LOWEST, total = 0, scale = rsqrtf(size);
    for (int token = warp; token <= last; token += WARPS) {
        const float *row = cache + token * 2 * width + head;
        float2 key = load_pair(row, size), value = load_pair(row + width, size);
        float score = warp_sum(q.x * key.x + q.y * key.y) * scale;
        float new_top = fmaxf(top, score);
        float shrink = __expf(top - new_top), weight = __expf(score - new_top);
        top = new_top, total = total * shrink + weight;
        mix = {mix.x * shrink + weight * value.x, mix.y * shrink + weight * value.y};
    }
    // ANCHOR_END: attend

    // Put the warps' parts together. From here on, a lane stands for the warp of its number.
    __shared__ float tops[WARPS], totals[WARPS], mixes[WARPS][64 + 1];
    mixes[warp][lane] = mix.x, mixes[warp][lane + 32] = mix.y;
    if (lane == 0)
        tops[warp] = top, totals[warp] = total;
    __syncthreads();
    float shrink = __expf(tops[lane] - warp_max(tops[lane]));
    total = warp_sum(totals[lane] * shrink);
    mix = {warp_sum(mixes[lane][warp] * shrink), warp_sum(mixes[lane][warp + 32] * shrink)};
    if (lane < 2 && warp + 32 * lane < size)
        y[head + warp + 32 * lane] = (lane == 0 ? mix.x : mix.y) / total;
}

struct Best { float logit; int token; };

// Every lane gets the warp's best. Of equal logits, the first wins.
__device__ Best warp_best(Best mine) {
    for (int distance = 16; distance > 0; distance /= 2) {
        Best other = {__shfl_xor_sync(0xffffffff, mine.logit, distance),
                      __shfl_xor_sync(0xffffffff, mine.token, distance)};
        if (other.logit > mine.logit || (other.logit == mine.logit && other.token < mine.token))
            mine = other;
    }
    return mine;
}

// Finds the token with the highest logit. Launch one block of 1,024 threads.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
pick(const float *logits, int n, unsigned *token) {
    constexpr int LOADS = 25;
    Best mine = {LOWEST, 0};
    for (int first = threadIdx.x; first < n; first += LOADS * 32 * WARPS) {
        float loaded[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            loaded[i] = first + i * 32 * WARPS < n ? logits[first + i * 32 * WARPS] : LOWEST;
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (loaded[i] > mine.logit)
                mine = {loaded[i], first + i * 32 * WARPS};
    }
    __shared__ Best bests[WARPS];
    mine = warp_best(mine);
    if (threadIdx.x % 32 == 0)
        bests[threadIdx.x / 32] = mine;
    __syncthreads();
    mine = warp_best(bests[threadIdx.x % 32]);
    if (threadIdx.x == 0)
        *token = mine.token;
}

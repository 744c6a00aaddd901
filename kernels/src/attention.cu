// Chapter 14's causal attention, in plain arithmetic. For each head, Q, K, V and the output have a
// row of 64 halves for each of `n` tokens. attention_tensor.cu and attention_tuned.cu come next.

#define INFINITY __int_as_float(0x7f800000)

// ANCHOR: halves
typedef unsigned short half; // the bits of an f16
const int HEAD = 64;
const float SCALE = 0.125f; // 1 / √HEAD

// One number of a token's row, as a float. It is 0 beyond the last token.
__device__ float element(const half *matrix, int n, int token, int d) {
    float value = 0;
    if (token < n)
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(matrix[token * HEAD + d]));
    return value;
}

__device__ half to_half(float value) {
    half bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
// ANCHOR_END: halves

// ANCHOR: scores
extern "C" __global__ void attention_scores(const half *q, const half *k, float *scores, int n) {
    __shared__ float q_tile[32][HEAD], k_tile[32][HEAD + 1];
    size_t head = blockIdx.z;
    int x = threadIdx.x, y = threadIdx.y;
    int query = 32 * blockIdx.y + y, key = 32 * blockIdx.x + x;

    float dot = 0;
    if (blockIdx.x <= blockIdx.y) { // Any other tile is wholly masked.
        for (int d = x; d < HEAD; d += 32) {
            q_tile[y][d] = element(q + head * n * HEAD, n, query, d);
            k_tile[y][d] = element(k + head * n * HEAD, n, 32 * blockIdx.x + y, d);
        }
        __syncthreads();
        for (int d = 0; d < HEAD; d++)
            dot += q_tile[y][d] * k_tile[x][d];
    }
    if (query < n && key < n)
        scores[(head * n + query) * n + key] = key <= query ? dot * SCALE : -INFINITY;
}
// ANCHOR_END: scores

// The product of the weights and V, in tiles of 32 × 32. It stops at the diagonal.
extern "C" __global__ void attention_mix(const float *weights, const half *v, half *out, int n) {
    __shared__ float weight_tile[32][32], v_tile[32][32];
    size_t head = blockIdx.z;
    int x = threadIdx.x, y = threadIdx.y;
    int query = 32 * blockIdx.y + y, d = 32 * blockIdx.x + x;

    float sum = 0;
    for (int from = 0; from <= 32 * blockIdx.y; from += 32) {
        bool exists = query < n && from + x < n;
        weight_tile[y][x] = exists ? weights[(head * n + query) * n + from + x] : 0;
        v_tile[y][x] = element(v + head * n * HEAD, n, from + y, d);
        __syncthreads();
        for (int i = 0; i < 32; i++)
            sum += weight_tile[y][i] * v_tile[i][x];
        __syncthreads();
    }
    if (query < n)
        out[(head * n + query) * HEAD + d] = to_half(sum);
}

// ANCHOR: query
const int KEYS = 16;

// All that a thread keeps. `sum` and `mix` are over the keys so far, of exp(score - top) and of
// that times the key's value.
struct Query {
    float q[HEAD];
    float top = -INFINITY, sum = 0, mix[HEAD] = {};
};

// Takes in a tile of keys and values, of which the query may see the first `visible`.
__device__ __forceinline__ void
add_tile(Query &my, float (*k)[HEAD], float (*v)[HEAD], int visible) {
    float scores[KEYS], top = my.top;
#pragma unroll
    for (int j = 0; j < KEYS; j++) {
        float dot = 0;
        for (int d = 0; d < HEAD; d++)
            dot += my.q[d] * k[j][d];
        scores[j] = j < visible ? dot * SCALE : -INFINITY;
        top = fmaxf(top, scores[j]);
    }

    float shrink = expf(my.top - top);
    my.top = top;
    my.sum *= shrink;
    for (int d = 0; d < HEAD; d++)
        my.mix[d] *= shrink;

#pragma unroll
    for (int j = 0; j < KEYS; j++) {
        float weight = expf(scores[j] - top);
        my.sum += weight;
        for (int d = 0; d < HEAD; d++)
            my.mix[d] += weight * v[j][d];
    }
}
// ANCHOR_END: query

// ANCHOR: fused
// A block has 64 threads, and each thread has one query.
extern "C" __global__ void
attention_fused(const half *q, const half *k, const half *v, half *out, int n) {
    __shared__ alignas(16) float k_tile[KEYS][HEAD], v_tile[KEYS][HEAD];
    size_t head = (size_t)blockIdx.y * n * HEAD;
    int t = threadIdx.x, query = 64 * blockIdx.x + t;

    Query my;
#pragma unroll
    for (int d = 0; d < HEAD; d++)
        my.q[d] = element(q + head, n, query, d);

    for (int from = 0; from < min(n, 64 * blockIdx.x + 64); from += KEYS) {
        for (int j = 0; j < KEYS; j++) {
            k_tile[j][t] = element(k + head, n, from + j, t);
            v_tile[j][t] = element(v + head, n, from + j, t);
        }
        __syncthreads();
        add_tile(my, k_tile, v_tile, query + 1 - from);
        __syncthreads();
    }

    if (query < n)
#pragma unroll
        for (int d = 0; d < HEAD; d++)
            out[head + query * HEAD + d] = to_half(my.mix[d] / my.sum);
}
// ANCHOR_END: fused

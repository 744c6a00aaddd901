// Chapter 14's softmax. Each block takes one row of `n` scores. A thread writes only the places
// that it has read, so `out` may be `in`.

// ANCHOR: reduce
// Combines a value from each thread of the block, and gives all of them the result.
template <class Combine> __device__ float reduce(float value, Combine combine) {
    __shared__ float of_warp[32];
    for (int distance = 16; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(~0u, value, distance));
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    value = of_warp[0];
    for (int warp = 1; warp < blockDim.x / 32; warp++)
        value = combine(value, of_warp[warp]);
    return value;
}

// Each has an `of_warp` of its own, so a kernel may call each once with no further barrier.
__device__ float block_sum(float value) {
    return reduce(value, [](float a, float b) { return a + b; });
}

__device__ float block_max(float value) {
    return reduce(value, [](float a, float b) { return fmaxf(a, b); });
}
// ANCHOR_END: reduce

// ANCHOR: naive
extern "C" __global__ void softmax_naive(const float *in, float *out, int n) {
    size_t row = (size_t)blockIdx.x * n;
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sum += expf(in[row + i]);
    sum = block_sum(sum);

    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[row + i] = expf(in[row + i]) / sum;
}
// ANCHOR_END: naive

// ANCHOR: passes
const float LOWEST = -3.40282347e38f; // Rust's f32::MIN

extern "C" __global__ void softmax_passes(const float *in, float *out, int n) {
    size_t row = (size_t)blockIdx.x * n;
    float top = LOWEST;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        top = fmaxf(top, in[row + i]);
    top = block_max(top);

    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sum += expf(in[row + i] - top);
    sum = block_sum(sum);

    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[row + i] = expf(in[row + i] - top) / sum;
}
// ANCHOR_END: passes

// ANCHOR: running
// Of some scores: the largest, and the sum of exp(score - top).
struct Running {
    float top = LOWEST, sum = 0;
};

__device__ void add(Running &seen, float score) {
    float top = fmaxf(seen.top, score);
    seen.sum = seen.sum * __expf(seen.top - top) + __expf(score - top);
    seen.top = top;
}
// ANCHOR_END: running

// ANCHOR: online
__device__ Running block_merge(Running mine) {
    float top = block_max(mine.top);
    return {top, block_sum(mine.sum * expf(mine.top - top))};
}

extern "C" __global__ void softmax_online(const float *in, float *out, int n) {
    size_t row = (size_t)blockIdx.x * n;
    Running mine;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        add(mine, in[row + i]);
    Running all = block_merge(mine);

    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[row + i] = expf(in[row + i] - all.top) / all.sum;
}
// ANCHOR_END: online

#define INFINITY __int_as_float(0x7f800000)

// ANCHOR: tuned
template <int THREADS, int KEPT> __device__ void in_registers(const float *in, float *out, int n) {
    size_t row = (size_t)blockIdx.x * n;
    in += row, out += row;
    // Start up to 31 floats early, so that each warp's 128 bytes are aligned.
    int first = (int)threadIdx.x - (int)(row % 32);
    auto exists = [=](int i) { return (i > 0 || first >= 0) && i * THREADS < n - first; };

    float kept[KEPT], top = LOWEST, sum = 0;
#pragma unroll
    for (int i = 0; i < KEPT; i++)
        kept[i] = exists(i) ? (in + first)[i * THREADS] : -INFINITY;
#pragma unroll
    for (int i = 0; i < KEPT; i++)
        top = fmaxf(top, kept[i]);
#pragma unroll
    for (int i = 0; i < KEPT; i++)
        sum += kept[i] = __expf(kept[i] - top);

    // Whatever does not fit in the registers is read twice.
    Running mine = {top, sum};
    for (int i = first + KEPT * THREADS; i < n; i += THREADS)
        add(mine, in[i]);
    Running all = block_merge(mine);

    float scale = expf(top - all.top) / all.sum;
#pragma unroll
    for (int i = 0; i < KEPT; i++)
        if (exists(i))
            (out + first)[i * THREADS] = kept[i] * scale;
    for (int i = first + KEPT * THREADS; i < n; i += THREADS)
        out[i] = expf(in[i] - all.top) / all.sum;
}
// ANCHOR_END: tuned

extern "C" __global__ void softmax_narrow(const float *in, float *out, int n) {
    in_registers<32, 16>(in, out, n);
}

// ANCHOR: kernels
extern "C" __global__ void softmax_medium(const float *in, float *out, int n) {
    in_registers<256, 16>(in, out, n);
}

extern "C" __global__ void __launch_bounds__(512, 2)
softmax_wide(const float *in, float *out, int n) {
    in_registers<512, 32>(in, out, n);
}

extern "C" __global__ void __launch_bounds__(1024, 1)
softmax_widest(const float *in, float *out, int n) {
    in_registers<1024, 50>(in, out, n);
}
// ANCHOR_END: kernels

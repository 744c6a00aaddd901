// Kernels that spread heat through a plate. Rows start `pitch` cells apart.

// ANCHOR: rule
// A cell's next value. A heater is stored negated, and never changes.
__device__ float next(float cell, float left, float right, float up, float down) {
    float around = (fabsf(left) + fabsf(right)) + (fabsf(up) + fabsf(down));
    float mean = __fmul_rn(around + cell, 0.2f);
    return cell < 0 ? cell : mean;
}
// ANCHOR_END: rule

// ANCHOR: global
extern "C" __global__ void
heat_global(const float *before, float *after, int width, int height, size_t pitch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int first_y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width)
        return;
    for (int y = first_y; y < height; y += gridDim.y * blockDim.y) {
        const float *cell = &before[y * pitch + x];
        float left = x > 0 ? cell[-1] : *cell;
        float right = x < width - 1 ? cell[1] : *cell;
        float up = y > 0 ? *(cell - pitch) : *cell;
        float down = y < height - 1 ? *(cell + pitch) : *cell;
        after[y * pitch + x] = next(*cell, left, right, up, down);
    }
}
// ANCHOR_END: global

// ANCHOR: texture
// A texture has at most 65,000 rows, so one grid always covers it.
extern "C" __global__ void
heat_texture(cudaTextureObject_t before, float *after, int width, int height, size_t pitch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float u = x + 0.5f, v = y + 0.5f;
    float left = tex2D<float>(before, u - 1, v);
    float right = tex2D<float>(before, u + 1, v);
    float up = tex2D<float>(before, u, v - 1);
    float down = tex2D<float>(before, u, v + 1);
    after[y * pitch + x] = next(tex2D<float>(before, u, v), left, right, up, down);
}
// ANCHOR_END: texture

// ANCHOR: sample
extern "C" __global__ void sample(cudaTextureObject_t row, const float *at, float *values) {
    values[threadIdx.x] = tex2D<float>(row, at[threadIdx.x], 0.5f);
}
// ANCHOR_END: sample

// ANCHOR: mirror
// Folds an index into 0..n: -1 becomes 0, -2 becomes 1, and n becomes n - 1.
__device__ int mirror(int i, int n) {
    while (i < 0 || i >= n)
        i = i < 0 ? -1 - i : 2 * n - 1 - i;
    return i;
}
// ANCHOR_END: mirror

// ANCHOR: row
// One step of a row of 128 cells, of which each thread of the warp holds four.
__device__ float4 next_row(float4 above, float4 row, float4 below) {
    float left = __shfl_up_sync(0xffffffff, row.w, 1);
    float right = __shfl_down_sync(0xffffffff, row.x, 1);
    return {next(row.x, left, row.y, above.x, below.x),
            next(row.y, row.x, row.z, above.y, below.y),
            next(row.z, row.y, row.w, above.z, below.z),
            next(row.w, row.z, right, above.w, below.w)};
}
// ANCHOR_END: row

// ANCHOR: tuned
const int DEPTH = 8, STRIP = 128 - 2 * DEPTH;

// Takes DEPTH steps. A block is one warp, and finishes STRIP columns of `rows` rows.
extern "C" __global__ void __launch_bounds__(32, 16)
heat_tuned(const float *__restrict__ before, float *__restrict__ after, int width, int height,
           size_t pitch, int rows) {
    int left = blockIdx.x * STRIP, right = min(left + STRIP, width);
    int top = blockIdx.y * rows, bottom = min(top + rows, height);
    int x = left - DEPTH + 4 * (int)threadIdx.x;
    int4 at = {mirror(x, width), mirror(x + 1, width), mirror(x + 2, width), mirror(x + 3, width)};
    auto load = [&](int y) {
        const float *cells = before + mirror(y, height) * pitch;
        return float4{cells[at.x], cells[at.y], cells[at.z], cells[at.w]};
    };

    // For each number of steps taken, the two latest rows.
    float4 above[DEPTH] = {}, row[DEPTH] = {};
    float4 ahead = load(top - DEPTH);
#pragma unroll 3
    for (int y = top - DEPTH; y < bottom + DEPTH; y++) {
        float4 below = ahead;
        ahead = load(y + 1);
#pragma unroll
        for (int step = 0; step < DEPTH; step++) {
            float4 stepped = next_row(above[step], row[step], below);
            above[step] = row[step];
            row[step] = below;
            below = stepped;
        }
        // Row y went in, and row y - DEPTH came out. Up to three cells may land in the padding.
        if (y - DEPTH >= top && x >= left && x < right)
            *(float4 *)&after[(y - DEPTH) * pitch + x] = below;
    }
}
// ANCHOR_END: tuned

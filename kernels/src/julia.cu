// Three kernels that find, for each pixel, how many steps its point survives.

typedef unsigned int u32;

// ANCHOR: complex
struct Complex {
    float re, im;

    // z * z + c, rounded exactly as the reference rounds it.
    __device__ Complex next(Complex c) const {
        return {__fmaf_rn(re, re, __fmaf_rn(-im, im, c.re)), __fmaf_rn(re + re, im, c.im)};
    }

    // Written so that a NaN has escaped too.
    __device__ bool escaped() const { return !(__fmaf_rn(re, re, __fmul_rn(im, im)) <= 1000.0f); }
};
// ANCHOR_END: complex

// ANCHOR: view
struct View {
    int width, height;
    Complex c, centre;
    float scale;
    u32 steps;
};
// ANCHOR_END: view

// ANCHOR: survive
__device__ Complex point(View view, int x, int y) {
    int mid_x = view.width / 2, mid_y = view.height / 2;
    float radius = max(min(mid_x, mid_y), 1);
    return {view.centre.re + __fdiv_rn(view.scale * (mid_x - x), radius),
            view.centre.im + __fdiv_rn(view.scale * (mid_y - y), radius)};
}

// How many of `steps` steps z takes without escaping.
__device__ u32 survive(Complex z, Complex c, u32 steps) {
    for (u32 step = 0; step < steps; step++) {
        z = z.next(c);
        if (z.escaped())
            return step;
    }
    return steps;
}
// ANCHOR_END: survive

// ANCHOR: blocks
extern "C" __global__ void julia_blocks(View view, u32 *counts) {
    int x = blockIdx.x;
    for (int y = blockIdx.y; y < view.height; y += gridDim.y)
        counts[(size_t)y * view.width + x] = survive(point(view, x, y), view.c, view.steps);
}
// ANCHOR_END: blocks

// ANCHOR: tiles
extern "C" __global__ void julia_tiles(View view, u32 *counts) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int first_y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= view.width)
        return;
    for (int y = first_y; y < view.height; y += gridDim.y * blockDim.y)
        counts[(size_t)y * view.width + x] = survive(point(view, x, y), view.c, view.steps);
}
// ANCHOR_END: tiles

// ANCHOR: leaps
// The same answer as survive(), with one test for every eight steps.
__device__ u32 survive_in_leaps(Complex z, Complex c, u32 steps) {
    u32 left = steps;
    while (left >= 8) {
        Complex ahead = z;
#pragma unroll
        for (int i = 0; i < 8; i++)
            ahead = ahead.next(c);
        if (ahead.escaped())
            break;
        z = ahead;
        left -= 8;
    }
    // Either z escapes within eight steps, or fewer than eight are left.
    return steps - left + survive(z, c, left);
}
// ANCHOR_END: leaps

// ANCHOR: tuned
__device__ void put(View view, u32 *counts, int x, int y, u32 count) {
    if (x < view.width && y < view.height)
        counts[(size_t)y * view.width + x] = count;
}

// Computes the first `rows` rows. The rest are copies, rotated by 180 degrees about the middle.
extern "C" __global__ void julia_tuned(View view, u32 *counts, int rows) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int first_y = blockIdx.y * blockDim.y + threadIdx.y;
    int twin_x = view.width / 2 * 2 - x;
    if (twin_x < 0)
        return;
    for (int y = first_y; y < rows; y += gridDim.y * blockDim.y) {
        u32 count = survive_in_leaps(point(view, x, y), view.c, view.steps);
        put(view, counts, x, y, count);
        int twin_y = view.height / 2 * 2 - y;
        if (twin_y >= rows)
            put(view, counts, twin_x, twin_y, count);
    }
}
// ANCHOR_END: tuned

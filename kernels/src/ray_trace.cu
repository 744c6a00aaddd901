// Three kernels that send a ray through each pixel, and colour it by the nearest sphere.

typedef unsigned int u32;

// ANCHOR: sphere
struct Sphere {
    float x, y, z, radius;
    float red, green, blue;
};
static_assert(sizeof(Sphere) == 28, "the host's Sphere has 28 bytes");
// ANCHOR_END: sphere

// ANCHOR: trace
// The square of dz for the ray through (x, y). The ray hits if this is above zero.
__device__ float dz_squared(const Sphere &sphere, float x, float y) {
    float dx = x - sphere.x, dy = y - sphere.y;
    return __fmul_rn(sphere.radius, sphere.radius) - (__fmul_rn(dx, dx) + __fmul_rn(dy, dy));
}

// The colour as 0x00RRGGBB.
__device__ u32 shade(const Sphere &sphere, float dz) {
    float light = dz / sphere.radius * 255.0f;
    return (u32)(sphere.red * light) << 16 | (u32)(sphere.green * light) << 8 |
           (u32)(sphere.blue * light);
}

__device__ u32 trace(const Sphere *spheres, u32 count, float x, float y) {
    float nearest = -3.402823466e38f;
    u32 pixel = 0;
    for (u32 i = 0; i < count; i++) {
        float squared = dz_squared(spheres[i], x, y);
        if (squared > 0) {
            float dz = sqrtf(squared), z = spheres[i].z + dz;
            if (z >= nearest) {
                u32 colour = shade(spheres[i], dz);
                pixel = z > nearest ? colour : max(pixel, colour);
                nearest = z;
            }
        }
    }
    return pixel;
}
// ANCHOR_END: trace

// ANCHOR: global
// A thread for each pixel, as in chapter 3.
__device__ void render(u32 *pixels, int width, int height, const Sphere *spheres, u32 count) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int first_y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width)
        return;
    for (int y = first_y; y < height; y += gridDim.y * blockDim.y)
        pixels[(size_t)y * width + x] = trace(spheres, count, x, y);
}

extern "C" __global__ void
rays_global(u32 *pixels, int width, int height, u32 count, const Sphere *spheres) {
    render(pixels, width, height, spheres, count);
}
// ANCHOR_END: global

// ANCHOR: constant
__constant__ Sphere scene[65536 / sizeof(Sphere)];

extern "C" __global__ void rays_constant(u32 *pixels, int width, int height, u32 count) {
    render(pixels, width, height, scene, count);
}
// ANCHOR_END: constant

// ANCHOR: touches
const int TILE = 64;

// If the point of the tile that is closest to the sphere's centre misses, they all do.
__device__ bool touches(const Sphere &sphere, int left, int top) {
    float x = fminf(fmaxf(sphere.x, left), left + TILE - 1);
    float y = fminf(fmaxf(sphere.y, top), top + TILE - 1);
    return dz_squared(sphere, x, y) > 0;
}
// ANCHOR_END: touches

// ANCHOR: tuned
__device__ void render_tile(u32 *pixels, int width, int height, int left, int top,
                            const Sphere *spheres, u32 count) {
    for (u32 i = threadIdx.x; i < TILE * TILE; i += blockDim.x) {
        int x = left + i % TILE, y = top + i / TILE;
        if (x < width && y < height)
            pixels[(size_t)y * width + x] = trace(spheres, count, x, y);
    }
}

// A block for each tile, row after row.
extern "C" __global__ void
rays_tuned(u32 *pixels, int width, int height, u32 count, const Sphere *spheres) {
    const u32 ROOM = 512;
    __shared__ Sphere kept[ROOM];
    __shared__ u32 found;
    u32 across = (width + TILE - 1) / TILE;
    int left = blockIdx.x % across * TILE, top = blockIdx.x / across * TILE;

    if (threadIdx.x == 0)
        found = 0;
    __syncthreads();

    for (u32 i = threadIdx.x; i < count; i += blockDim.x) {
        if (touches(spheres[i], left, top)) {
            u32 place = atomicAdd(&found, 1);
            if (place < ROOM)
                kept[place] = spheres[i];
        }
    }
    __syncthreads();

    if (found <= ROOM)
        render_tile(pixels, width, height, left, top, kept, found);
    else
        render_tile(pixels, width, height, left, top, spheres, count);
}
// ANCHOR_END: tuned

// ANCHOR: layout
struct Light {
    float power;
    float4 position;
};

extern "C" __global__ void light_layout(size_t *layout) {
    Light light;
    layout[0] = sizeof(Light);
    layout[1] = (char *)&light.position - (char *)&light;
}
// ANCHOR_END: layout

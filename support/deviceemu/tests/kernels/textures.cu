// Each thread fetches all four channels at its row's coordinates.
typedef unsigned long long u64;

#define FETCH(name, Texel, fetch)                                                        \
    extern "C" __global__ void name(const u64* in, Texel* out, cudaTextureObject_t t) { \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                                   \
        int a = in[4 * i], b = in[4 * i + 1];                                            \
        float x = __int_as_float(a), y = __int_as_float(b);                              \
        out[i] = fetch;                                                                  \
    }

#define Z __int_as_float(in[4 * i + 2])
#define LAYER in[4 * i + 3]

FETCH(float_2d, float4, tex2D<float4>(t, x, y))
FETCH(integer_2d, uint4, tex2D<uint4>(t, x, y))
FETCH(float_1d, float4, tex1Dfetch<float4>(t, a))
FETCH(integer_1d, uint4, tex1Dfetch<uint4>(t, a))
FETCH(line, float4, tex1D<float4>(t, x))
FETCH(volume, float4, tex3D<float4>(t, x, y, Z))
FETCH(layered_1d, float4, tex1DLayered<float4>(t, x, LAYER))
FETCH(layered_2d, float4, tex2DLayered<float4>(t, x, y, LAYER))
FETCH(cube, float4, texCubemap<float4>(t, x, y, Z))
FETCH(layered_cube, float4, texCubemapLayered<float4>(t, x, y, Z, LAYER))
FETCH(gather_x, float4, tex2Dgather<float4>(t, x, y, 0))
FETCH(gather_z, float4, tex2Dgather<float4>(t, x, y, 2))

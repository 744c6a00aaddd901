// Each thread fetches all four channels at its row's coordinates.
typedef unsigned long long u64;

#define FETCH(name, Texel, fetch)                                                        \
    extern "C" __global__ void name(const u64* in, Texel* out, cudaTextureObject_t t) { \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                                   \
        int a = in[4 * i], b = in[4 * i + 1];                                            \
        float x = __int_as_float(a), y = __int_as_float(b);                              \
        out[i] = fetch;                                                                  \
    }

FETCH(float_2d, float4, tex2D<float4>(t, x, y))
FETCH(integer_2d, uint4, tex2D<uint4>(t, x, y))
FETCH(float_1d, float4, tex1Dfetch<float4>(t, a))
FETCH(integer_1d, uint4, tex1Dfetch<uint4>(t, a))

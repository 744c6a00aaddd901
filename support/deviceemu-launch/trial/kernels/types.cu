// Kernels with every kind of parameter. Each writes what it was given, so a launch that passes is
// known to have been right.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

#define KERNEL extern "C" __global__ void
typedef float real;

KERNEL numbers(double* out, real a, int b, size_t c, bool d, char e) {
    *out = a + b + c + d + e;
}

KERNEL halves(double* out, __half a, const __nv_bfloat16* b, const __half2* c) {
    *out = __half2float(a) + __bfloat162float(*b) + __high2float(*c);
}

struct Pair { float scale; int count; };
namespace shapes {
struct Body { char tag; float4 at; Pair pairs[2]; const float* more; };
}

KERNEL pair(double* out, Pair p) { *out = p.scale * p.count; }

KERNEL bodies(double* out, const shapes::Body* __restrict__ b) {
    *out = b->tag + b->at.w + b->pairs[1].count;
}

enum class Mode { off, on };

KERNEL loose(double* out, const float4* v, const void* bytes, float2 z, Mode mode, int) {
    *out = v->w + (bytes != nullptr) + z.y + (mode == Mode::on);
}

KERNEL warp_sum(double* out) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int sum = cg::reduce(warp, int(threadIdx.x), cg::plus<int>());
    if (threadIdx.x == 0) *out = sum;
}

__global__ void plain(double* out, unsigned n) { *out = n; }

template <class T> __global__ void generic(double* out, T value) { *out = value; }
template __global__ void generic<float>(double*, float);
template __global__ void generic<long long>(double*, long long);

__global__ void twice(double* out, int value) { *out = 2 * value; }
__global__ void twice(double* out, float value) { *out = 2 * value; }

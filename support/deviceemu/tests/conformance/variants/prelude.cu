// What clang's prelude has, and the kernels in ../../kernels do not use. `clang.rs` compares it with
// what NVRTC makes of the same. The macros mean what they do in maths.cu and language.cu.
typedef unsigned long long u64;
typedef unsigned int u32;

#define ROW (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) extern "C" __global__ void test_##name(const u64 (*in)[4], u64 (*out)[2])
#define F32(name, operands, error) typedef float name##_type; MATHS(name)
#define F64(name, operands, error) typedef double name##_type; MATHS(name)
#define PLAIN32(name) F32(name, 4, 0)
#define MATHS(name)                                                                       \
    __device__ u64 name##_of(name##_type a, name##_type b);                               \
    KERNEL(name) {                                                                        \
        out[ROW][0] = name##_of(*(name##_type*)&in[ROW][0], *(name##_type*)&in[ROW][1]);  \
    }                                                                                     \
    __device__ u64 name##_of(name##_type a, name##_type b)
#define GIVE(...) return encode((__VA_ARGS__))
#define OPERANDS [[maybe_unused]] u64 a = in[ROW][0], b = in[ROW][1], c = in[ROW][2], d = in[ROW][3]
#define RESULT(...) out[ROW][0] = mix(__VA_ARGS__)

__device__ inline u64 encode(float x) { return __float_as_uint(x); }
__device__ inline u64 encode(double x) { return __double_as_longlong(x); }
template <class T> __device__ u64 encode(T x) { return x; }
template <class... T> __device__ u64 mix(T... values) {
    u64 sum = 0;
    ((sum = sum * 1000003 + encode(values)), ...);
    return sum;
}

F32(cospif, 1, 1) { GIVE(cospif(a)); }
F32(acoshf, 1, 4) { GIVE(acoshf(a)); }
F32(logbf, 1, 0) { GIVE(logbf(a)); }
F32(nearbyintf, 1, 0) { GIVE(nearbyintf(a)); }
F32(llrintf, 1, 0) { GIVE(llrintf(a)); }
F64(exp10, 1, 1) { GIVE(exp10(a)); }
F64(log10, 1, 1) { GIVE(log10(a)); }
F64(log1p, 1, 1) { GIVE(log1p(a)); }
F64(cospi, 1, 2) { GIVE(cospi(a)); }
F64(acos, 1, 2) { GIVE(acos(a)); }
F64(cosh, 1, 1) { GIVE(cosh(a)); }
F64(asinh, 1, 3) { GIVE(asinh(a)); }
F64(acosh, 1, 3) { GIVE(acosh(a)); }
F64(atanh, 1, 2) { GIVE(atanh(a)); }
F64(erfc, 1, 5) { GIVE(erfc(a)); }
F64(erfinv, 1, 5) { GIVE(erfinv(a)); }
F64(normcdf, 1, 5) { GIVE(normcdf(a)); }
F64(tgamma, 1, 10) { GIVE(tgamma(a)); }
F64(logb, 1, 0) { GIVE(logb(a)); }
F64(ceil, 1, 0) { GIVE(ceil(a)); }
F64(trunc, 1, 0) { GIVE(trunc(a)); }
F64(llrint, 1, 0) { GIVE(llrint(a)); }
F64(remainder, 2, 0) { GIVE(remainder(a, b)); }
F64(fdim, 2, 0) { GIVE(fdim(a, b)); }
F32(fmaxf, 2, 0) { GIVE(fmaxf(a, b)); }
F32(copysignf, 2, 0) { GIVE(copysignf(a, b)); }
F32(sincosf, 1, 2) { sincosf(a, &a, &b); GIVE(b); }

PLAIN32(rounded) { GIVE(mix(__fadd_rz(a, b), __fsub_ru(a, b), __fmul_rd(a, b), __fdiv_ru(a, b), __frcp_rz(a), __fmaf_rd(a, b, a))); }
PLAIN32(rounded_doubles) { GIVE(mix(__ddiv_rd(a, b), __dsqrt_ru(fabs(a)), __double2float_ru(a / 3.0), __dmul_rz(a / 7.0, b))); }
PLAIN32(to_integers) { GIVE(mix(__float2int_rd(a), __float2uint_ru(a), __float2ll_rn(a), __double2int_rz(b), __double2hiint(a))); }
PLAIN32(overloads) { GIVE(mix(sqrt(abs(a)), min(a, 0.5), max(a, b), floor(a), sizeof(exp(a)), sizeof(pow(a, 2)), sizeof(pow(2.0, 2)))); }

KERNEL(from_integers) {
    OPERANDS;
    RESULT(__int2float_rz(a), __uint2float_ru(b), __ll2float_rd(c), __ull2double_ru(d), __hiloint2double(a & 0xfffff, b));
}

KERNEL(bits) {
    OPERANDS;
    RESULT(__popc(a), __clz(a >> (b & 63)), __ffs(a << (c & 63)), __brev(d), __funnelshift_r(a, b, c),
           __funnelshift_lc(a, b, c & 63), __funnelshift_rc(a, b, c & 63));
}

KERNEL(integers) {
    OPERANDS;
    RESULT(__mulhi(a, b), __umulhi(a, b), __umul24(a, b), __usad(a, b, c), __rhadd(a, b), __uhadd(a, b), __urhadd(a, b),
           min((int)a, (u32)b), max((long long)c, (long long)d), abs((int)a));
}

KERNEL(packed) {
    OPERANDS;
    RESULT(__vadd2(a, b), __vsub4(a, b), __vcmpne2(a, a ^ b & 1), __vcmplts4(a, b), __vcmpgtu2(a, b), __vminu4(a, b),
           __vabsdiffs2(a, b), __vsads4(a, b), __vsadu2(a, b));
}

KERNEL(cache_hints) {
    const char* row = (const char*)in[ROW];
    RESULT(__ldg((const signed char*)row), __ldca((const short*)row + 1), __ldcg((const u32*)row + 1),
           __ldcs(in[ROW] + 1), __ldg((const uint2*)row + 2).y);
    __stcs((uchar4*)&out[ROW][1], make_uchar4(1, 2, 3, ROW));
    __stcg((short*)&out[ROW][1] + 2, (short)-ROW);
}

KERNEL(atomics) {
    OPERANDS;
    u64* cell = &out[ROW][1];
    *cell = a;
    u64 first = atomicOr(cell, b), second = atomicAnd_system(cell, c);
    long long third = atomicMin((long long*)cell, (long long)d);
    RESULT(first, second, third, atomicCAS((unsigned short*)cell, (unsigned short)d, (unsigned short)a));
}

struct Large { int values[300]; };
struct Odd { unsigned char bytes[7]; };
__device__ __noinline__ int spoil(Large own, int at) { return own.values[at] += own.values[299 - at]; }

KERNEL(copies) {
    OPERANDS;
    Large large = {};
    large.values[a % 300] = b;
    Odd odd = *(const Odd*)((const char*)in[ROW] + c % 8);
    dim3 size = blockDim;
    uint3 place = threadIdx;
    int changed = spoil(large, 299 - a % 300);
    RESULT(changed, large.values[299 - a % 300], odd.bytes[d % 7], size.x + place.x + warpSize);
}
